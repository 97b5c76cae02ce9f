"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The command line shows it without a traceback.

    Parameters
    ----------
    message : str
        One line that names the cause.

    Returns
    -------
    InputError
        A `ValueError`, which every function of deferlab raises for input that it refuses.

    Examples
    --------
    >>> from deferlab import entropy
    >>> try:
    ...     entropy([0.2, None])
    ... except InputError as error:
    ...     print(error)
    p is missing in row 1
    """


def suggestion(word: str, choices: Iterable[str]) -> str:
    """
    >>> suggestion("split", ["models", "splits"])
    " (did you mean 'splits'?)"
    """
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def listing(values: Iterable[object], most: int = 12) -> str:
    """
    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    quoted = [repr(str(value)[:40]) for value in values]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if quoted[most:] else "")


def one_line(error: BaseException) -> str:
    """
    >>> one_line(KeyError("age"))
    "KeyError: 'age'"
    """
    return f"{type(error).__name__}: {' '.join(str(error).split())}"
