"""Probabilities and labels from a user's files."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deferlab.checks import MAX_PREDICTIONS, ROUNDING, Floats
from deferlab.errors import InputError
from deferlab.files.keys import folded, label_key
from deferlab.files.reading import read_table
from deferlab.files.table import Table
from deferlab.storage import PathLike


def probabilities(table: Table, column: str, for_logits: str = "a sigmoid") -> Floats:
    """Read a column of probabilities.

    `for_logits` is what would turn logits into them.
    """
    values = table.numbers(column)
    table.refuse_missing(values, column)
    if (outside := ~values.between(-ROUNDING, 1 + ROUNDING)).any():
        cause = f"{values[outside].iloc[0]:.8g} is not a probability"
        advice = f"logits need {for_logits} first, and percentages a % sign"
        raise table.error(outside.idxmax(), column, f"{cause}; {advice}")
    return values.clip(0, 1).to_numpy()


def read_array(path: PathLike) -> NDArray[np.generic]:
    """Map a `.npy` file into memory. A pickle is refused, since it could run code."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path} is not a whole .npy array of numbers, and pickled arrays are "
            f"never loaded: save it with numpy.save ({error})"
        ) from error


def read_labels(
    path: PathLike, n_cases: int
) -> tuple[NDArray[np.generic], tuple[str, ...]]:
    """Read class numbers, with any notes on their file.

    They come from a `.npy` file, or from a table's column `label`, or from its only
    column.
    """
    if Path(path).suffix.lower() == ".npy":
        return read_array(path), ()
    table = read_table(path, [], MAX_PREDICTIONS)
    if not table.has("label") and "label" in map(
        folded, table.cells.head(100).to_numpy().flat
    ):
        # A title stands above the header.
        table = read_table(path, ["label"], MAX_PREDICTIONS)
    headers = list(table.cells.columns)
    column = headers[0] if len(headers) == 1 else table.find("label")
    values = table.numbers(column, advice="; labels are class numbers, counted from 0")
    table.refuse_missing(values, column)
    if len(values) == n_cases - 1 and (first := label_key(column)).isdigit():
        # A bare list of labels has no header, so its first line is the first label.
        return np.r_[int(first), values], table.notes
    return values.to_numpy(), table.notes
