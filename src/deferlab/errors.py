"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


class InputError(ValueError):
    """The `ValueError` for bad input. The command line shows it without a traceback.

    Parameters
    ----------
    message : str
        One line that names the cause.

    Examples
    --------
    >>> from deferlab import entropy
    >>> try:
    ...     entropy([0.2, None])
    ... except InputError as error:
    ...     print(error)
    p is missing in row 1
    """


class UnavailableError(InputError):
    """A file is neither at hand nor to be downloaded."""


class UndefinedScoreError(InputError):
    """A score needs something that these predictions lack, or has no value for some
    patient.
    """


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Name the choice that a word may be a slip for, or give the empty text.

    >>> suggestion("split", ["models", "splits"])
    " (did you mean 'splits'?)"
    """
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote some values for a message, and count those beyond the first `most`.

    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    quoted = [repr(str(value)[:40]) for value in values]
    return ", ".join(quoted[:most]) + (
        f" and {len(quoted) - most} more" if quoted[most:] else ""
    )


def one_line(error: BaseException) -> str:
    """Give an error's type and message on one line.

    >>> one_line(KeyError("age"))
    "KeyError: 'age'"
    """
    return f"{type(error).__name__}: {' '.join(str(error).split())}"


def first_difference(ours: Any, theirs: Any, place: str = "") -> str | None:
    """Name the first key whose values differ, among nested maps.

    >>> first_difference({"a": 1, "b": {"c": 2}}, {"a": 1, "b": {"c": 3}})
    'b.c'
    """
    if not isinstance(ours, Mapping) or not isinstance(theirs, Mapping):
        return place.lstrip(".") if ours != theirs else None
    keys = {**ours, **theirs}
    nested = (
        first_difference(ours.get(k), theirs.get(k), f"{place}.{k}") for k in keys
    )
    return next(filter(None, nested), None)


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Put a file's or a key's name before the message of any `InputError` in the
    block.
    """
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error
