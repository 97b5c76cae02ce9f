"""Finding a function or class by a reference such as `my_scores:logit_gap`."""

import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from deferlab.errors import InputError, one_line


def load(reference: str) -> Any:
    """Import what `module:name` refers to, looking in the working folder first.

    >>> load("math:pi")
    3.141592653589793
    """
    module, _, name = reference.partition(":")
    if (
        not module.startswith("deferlab.")
        and (folder := str(Path.cwd())) not in sys.path[:1]
    ):
        sys.path.insert(0, folder)
    try:
        return reduce(getattr, name.split("."), import_module(module))
    except Exception as error:
        # Importing runs the user's module, which can fail in any way.
        raise InputError(f"cannot import {reference!r}: {one_line(error)}") from error


def call(reference: str, *arguments: Any) -> Any:
    """Call a user's function, and report its failure as theirs."""
    function = load(reference)
    try:
        return function(*arguments)
    except InputError as error:
        # Its kind tells the caller whether the score can be left out.
        raise type(error)(f"in {reference!r}, {error}") from error
    except Exception as error:
        raise InputError(f"{reference!r} raised {one_line(error)}") from error
