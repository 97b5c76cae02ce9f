"""What every command checks and says."""

import sys
from collections.abc import Iterable
from pathlib import Path

from deferlab.errors import InputError


def check_outputs(outputs: Iterable[Path], *inputs: Path | None) -> None:
    """Before any work: no output may be an input, or lie where nothing can be written."""
    for output in outputs:
        if output.is_dir():
            raise InputError(f"{output} is a folder, where a file is to be written")
        if output.exists() and any(
            path and path.exists() and output.samefile(path) for path in inputs
        ):
            raise InputError(
                f"{output} is the input, and would be overwritten: choose another --out"
            )
        if not (parent := next(path for path in output.parents if path.exists())).is_dir():
            raise InputError(f"{parent} is a file, where a folder is needed")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
