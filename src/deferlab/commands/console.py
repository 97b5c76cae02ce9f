"""What every command checks and says."""

import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from deferlab.errors import InputError
from deferlab.files.patients_file import PatientsInFileWarning


def check_outputs(outputs: Iterable[Path], *inputs: Path | None) -> None:
    """Refuse an output that is an input, or that lies where nothing can be written."""
    for given in outputs:
        # `absent/../p.csv` does not exist until its folder is made, and is then p.csv.
        if (output := given.resolve()).is_dir():
            raise InputError(f"{given} is a folder, where a file is to be written")
        if output.exists() and any(
            p and p.exists() and output.samefile(p) for p in inputs
        ):
            raise InputError(
                f"{given} is the input, and would be overwritten: change --out"
            )
        if not (
            parent := next(path for path in output.parents if path.exists())
        ).is_dir():
            raise InputError(f"{parent} is a file, where a folder is needed")
        try:
            tempfile.TemporaryFile(dir=parent).close()
        except OSError as error:
            raise InputError(
                f"cannot write {given} in {parent}: {error.strerror}"
            ) from error


@contextmanager
def printed_warnings() -> Iterator[None]:
    """Print the block's warnings as the commands print their own, without a file and a
    line.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PatientsInFileWarning)
        yield
    print_warnings(dict.fromkeys(str(each.message) for each in caught))


def conclude(lines: Iterable[str], warnings: Iterable[str], where: str) -> None:
    """Print what a command found, its warnings, and last where it wrote."""
    print(*lines, sep="\n")
    print_warnings(warnings)
    print(where)


def print_warnings(texts: Iterable[str]) -> None:
    """Print each warning on a line of its own."""
    for text in texts:
        print(f"Warning: {text}", file=sys.stderr)
