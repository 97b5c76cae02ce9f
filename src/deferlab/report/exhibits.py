"""Writing any of the paper's figures and tables, by its kind."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.data.writing import write_table
from deferlab.report import protocol, tables
from deferlab.report.typeset import Typeset
from deferlab.storage import PathLike

_TABLES: dict[str, Callable[..., tuple[pd.DataFrame, Typeset]]] = {
    "methods": lambda _: protocol.methods_table(),
    "spaces": lambda _, spaces: protocol.spaces_table(spaces),
    "areas": tables.areas_table,
    "characteristics": tables.characteristics_table,
}


def write_exhibit(
    kind: str,
    table: pd.DataFrame,
    options: Mapping[str, Any],
    paths: Sequence[PathLike],
    footer: str,
) -> None:
    """In the formats that the paths' suffixes name."""
    if kind not in _TABLES:
        _write_figure(kind, table, paths, footer)
        return
    numbers, typeset = _TABLES[kind](table, **options)
    typeset = typeset._replace(note=f"{typeset.note} {footer}".strip())
    for path in paths:
        if Path(path).suffix == ".csv":
            write_table(numbers, path)
        else:
            typeset.write([path])


def _write_figure(kind: str, table: pd.DataFrame, paths: Sequence[PathLike], footer: str) -> None:
    # Tables need not wait for matplotlib.
    from deferlab.report.figures import cohorts, concepts, grid
    from deferlab.report.style import save

    module = next(module for module in (concepts, grid, cohorts) if hasattr(module, kind))
    save(getattr(module, kind)(table), paths, footer)
