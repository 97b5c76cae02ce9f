"""What every command checks and says."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from deferlab.errors import InputError


def check_outputs(outputs: Iterable[Path], *inputs: Path | None) -> None:
    """Before any work: no output may be an input, or lie where nothing can be written."""
    for given in outputs:
        # `absent/../p.csv` does not exist until its folder is made, and is then p.csv.
        if (output := given.resolve()).is_dir():
            raise InputError(f"{given} is a folder, where a file is to be written")
        if output.exists() and any(
            path and path.exists() and output.samefile(path) for path in inputs
        ):
            raise InputError(
                f"{given} is the input, and would be overwritten: choose another --out"
            )
        if not (parent := next(path for path in output.parents if path.exists())).is_dir():
            raise InputError(f"{parent} is a file, where a folder is needed")


def print_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> None:
    """A row of one cell is a heading."""
    lines = [list(map(str, row)) for row in (header, *rows)]
    columns = zip(*(line for line in lines if len(line) > 1), strict=True)
    widths = [max(map(len, column)) for column in columns]
    for line in lines:
        print("   ".join(map(str.ljust, line, widths)).rstrip())


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
