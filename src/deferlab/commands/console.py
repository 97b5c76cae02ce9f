"""What every command checks and says."""

import sys
from collections.abc import Iterable
from pathlib import Path

from deferlab.errors import InputError


def check_outputs(outputs: Iterable[Path], *inputs: Path | None) -> None:
    """Before any work: no output may be an input, or lie where nothing can be written."""
    for given in outputs:
        # `absent/../p.csv` does not exist until its folder is made, and is then p.csv.
        if (output := given.resolve()).is_dir():
            raise InputError(f"{given} is a folder, where a file is to be written")
        if output.exists() and any(p and p.exists() and output.samefile(p) for p in inputs):
            raise InputError(f"{given} is the input, and would be overwritten: change --out")
        if not (parent := next(path for path in output.parents if path.exists())).is_dir():
            raise InputError(f"{parent} is a file, where a folder is needed")


def conclude(lines: Iterable[str], warnings: Iterable[str], where: str) -> None:
    print(*lines, sep="\n")
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(where)
