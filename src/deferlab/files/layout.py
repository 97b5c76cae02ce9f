"""Finding the table among a file's rows: its header, and what stands above and below
it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import pandas as pd

from deferlab.errors import InputError, listing
from deferlab.files import numerals
from deferlab.files.keys import folded
from deferlab.files.summaries import without_summaries
from deferlab.files.table import Table

# A row's number in the file, counted from 1 as an editor does, and its cells.
Row = tuple[int, list[Any]]

HEADER_WITHIN = 100
# A Python string for each of many million cells would take gigabytes.
_CELLS_AT_A_TIME = 250_000


class Header(NamedTuple):
    """How well a row serves as the header. The greater of two is the better."""

    n_expected: int
    n_filled: int
    # Negative, so that the first of equals is the best.
    minus_position: int


def best_header(rows: Iterable[Row], expected: Sequence[str]) -> Header:
    """Find the first row with the most `expected` names, and then the most cells."""
    wanted = set(map(folded, expected))
    best = Header(0, 0, 0)
    for position, (_, cells) in enumerate(islice(rows, HEADER_WITHIN)):
        # A row can do no better than a header with every name and at least as many
        # cells.
        if best.n_expected < len(wanted) or best.n_filled < len(cells):
            names = [folded(cell) for cell in cells]
            fit = Header(
                len(wanted.intersection(names)), sum(map(bool, names)), -position
            )
            best = max(best, fit)
    return best


def assemble(
    source: str,
    rows: Iterator[Row],
    expected: Sequence[str],
    dtype: Any,
    may_have_row_names: bool = False,
) -> Table:
    """Make a table of a file's rows, without the titles, margins and notes around it.

    A file is refused if it has no header, lacks an `expected` column, or has a row of
    another length than the header.
    """
    top = list(islice(rows, HEADER_WITHIN))
    position = _header_position(source, top, expected)
    header_row, cells_of_header = top[position]
    below = top[position + 1 :]
    header = [str(cell).strip() for cell in cells_of_header]
    for name in expected:
        Table(source, pd.DataFrame(columns=header)).find(name)
    if may_have_row_names and _has_row_names(header, below):
        header.insert(0, "")
    width = max(place for place, name in enumerate(header, 1) if name)
    header = [name or f"column {place}" for place, name in enumerate(header[:width], 1)]
    cells, n_empty = _read_body(source, chain(below, rows), header=header, dtype=dtype)

    notes = []
    if any(not _is_empty(above) for _, above in top[:position]):
        notes.append(f"The header is row {header_row}; the text above it was skipped.")
    if n_empty:
        notes.append(f"{n_empty} empty rows were skipped.")
    unnamed = [
        name for place, name in enumerate(header, 1) if name == f"column {place}"
    ]
    margins = [name for name in unnamed if _is_empty(cells[name].tolist())]
    table = Table(source, cells.drop(columns=margins), notes=tuple(notes))
    return without_summaries(_without_footnotes(table)) if len(table.cells) else table


def _header_position(source: str, top: Sequence[Row], expected: Sequence[str]) -> int:
    best = best_header(top, expected)
    if not best.n_filled:
        raise InputError(f"{source} is empty")
    if any(str(cells[0]).lower().startswith("@relation") for _, cells in top if cells):
        raise InputError(
            f"{source} is an ARFF file: save it from Weka as CSV, with a header row"
        )
    position = -best.minus_position
    header = [str(cell).strip() for cell in top[position][1]]
    is_mostly_numbers = 2 * sum(map(numerals.is_plain_number, header)) >= len(header)
    if expected and not best.n_expected and is_mostly_numbers:
        raise InputError(
            f"{source} has no header row, since it starts with {listing(header, 4)}: "
            "add a first row that names the columns"
        )
    return position


def _read_body(
    source: str, rows: Iterator[Row], *, header: list[str], dtype: Any
) -> tuple[pd.DataFrame, int]:
    """Give the rows under the header, and the count of the empty ones left out."""
    width = len(header)
    pieces = []
    n_empty = 0
    while piece := list(islice(rows, 1 + _CELLS_AT_A_TIME // width)):
        filled = {
            number: _cut_to_width(source, number, cells=cells, width=width)
            for number, cells in piece
            if not _is_empty(cells)
        }
        n_empty += len(piece) - len(filled)
        pieces.append(pd.DataFrame(filled.values(), list(filled), header, dtype=dtype))
    return pd.concat(pieces) if pieces else pd.DataFrame(columns=header), n_empty


def _has_row_names(header: Sequence[str], body: Sequence[Row]) -> bool:
    """Say whether each row starts with a name that has no heading, as R writes it."""
    rows = [cells for _, cells in body if not _is_empty(cells)]
    return (
        all(len(cells) == len(header) + 1 for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
        and any(cells[-1].strip() for cells in rows)
    )


def _without_footnotes(table: Table) -> Table:
    """Drop lone text that ends the table, after a gap or in the form of a note."""
    cells = table.cells
    lone = {}
    for number in reversed(cells.index[-20:]) if cells.shape[1] > 1 else ():
        filled = [str(cell).strip() for cell in cells.loc[number] if str(cell).strip()]
        if len(filled) > 1 or not re.search(r"[^\W\d]", filled[0]):
            break
        lone[number] = filled[0]
    for number, text in reversed(lone.items()):
        follows_gap = number - 1 not in cells.index and " " in text
        if number != cells.index[0] and (follows_gap or re.search(r"^[*†#]|: ", text)):
            skipped = [text for row, text in reversed(lone.items()) if row >= number]
            note = f"The text from row {number} on was skipped: {listing(skipped, 3)}."
            return replace(
                table, cells=cells.loc[: number - 1], notes=(*table.notes, note)
            )
    return table


def _is_empty(cells: list[Any]) -> bool:
    for cell in cells:  # noqa: SIM110 (a generator for each of millions of rows is slow)
        if str(cell).strip():
            return False
    return True


def _cut_to_width(source: str, number: int, cells: list[Any], width: int) -> list[Any]:
    if len(cells) == width:
        return cells
    if len(cells) < width or not _is_empty(cells[width:]):
        raise InputError(
            f"{source}, row {number}: it has {len(cells)} cells where the header has "
            f"{width}, starting {str(cells[0])[:60]!r}"
        )
    return cells[:width]
