"""Writing a figure or a table in each of its formats."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.extensions import load
from deferlab.files.writing import write_table
from deferlab.storage import PathLike


def write_exhibit(
    maker: str,
    table: pd.DataFrame,
    options: Mapping[str, Any],
    paths: Sequence[PathLike],
    footer: str,
) -> None:
    """`maker` refers to a function that returns a Figure, or a table's numbers and its text."""
    content = load(maker)(table, **options)
    if not isinstance(content, tuple):
        # Tables need not wait for matplotlib.
        from deferlab.report.style import save

        save(content, paths, footer)
        return
    numbers, typeset = content
    typeset = typeset._replace(note=f"{typeset.note} {footer}".strip())
    for path in paths:
        if Path(path).suffix == ".csv":
            write_table(numbers, path)
        else:
            typeset.write([path])
