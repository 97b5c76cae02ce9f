"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message is one line that names the cause, and is shown without a traceback."""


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
