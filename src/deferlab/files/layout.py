"""Finding the table among a file's rows: its header, and what stands above and below it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import pandas as pd

from deferlab.errors import InputError, listing
from deferlab.files import numerals
from deferlab.files.summaries import without_summaries
from deferlab.files.table import Table, folded

# A row's number in the file, counted from 1 as an editor does, and its cells.
Row = tuple[int, list[Any]]

HEADER_WITHIN = 100


class Header(NamedTuple):
    """Ordered by how well a row serves as the header."""

    n_expected: int
    n_filled: int
    # Negative, so that the first of equals is the best.
    minus_position: int


def best_header(rows: Iterable[Row], expected: Sequence[str]) -> Header:
    wanted, best = set(map(folded, expected)), Header(0, 0, 0)
    for position, (_, cells) in enumerate(islice(rows, HEADER_WITHIN)):
        # A row can do no better than a header with every name and at least as many cells.
        if best.n_expected < len(wanted) or best.n_filled < len(cells):
            names = [folded(cell) for cell in cells]
            fit = Header(len(wanted.intersection(names)), sum(map(bool, names)), -position)
            best = max(best, fit)
    return best


def assemble(
    source: str,
    rows: Iterator[Row],
    expected: Sequence[str],
    dtype: Any,
    may_have_row_names: bool = False,
) -> Table:
    top = list(islice(rows, HEADER_WITHIN))
    best = best_header(top, expected)
    if not best.n_filled:
        raise InputError(f"{source} is empty")
    position = -best.minus_position
    number, header = top[position][0], [str(cell).strip() for cell in top[position][1]]
    if any(str(cells[0]).lower().startswith("@relation") for _, cells in top if cells):
        raise InputError(f"{source} is an ARFF file: save it from Weka as CSV, with a header row")
    is_mostly_numbers = 2 * sum(map(numerals.is_plain_number, header)) >= len(header)
    if expected and not best.n_expected and is_mostly_numbers:
        raise InputError(
            f"{source} has no header row, since it starts with {listing(header, 4)}: "
            "add a first row that names the columns"
        )
    for name in expected:
        Table(source, pd.DataFrame(columns=header)).find(name)
    if may_have_row_names and _has_row_names(header, top[position + 1 :]):
        header.insert(0, "")
    width = max(place for place, name in enumerate(header, 1) if name)
    header = [name or f"column {place}" for place, name in enumerate(header[:width], 1)]

    notes = []
    if any(not _is_empty(cells) for _, cells in top[:position]):
        notes.append(f"The header is row {number}; the text above it was skipped.")
    body, pieces, n_empty = chain(top[position + 1 :], rows), [], 0
    # In pieces, since a Python string for each of many million cells takes gigabytes.
    while piece := list(islice(body, 1 + 250_000 // width)):
        filled = {n: _fitted(source, n, cells, width) for n, cells in piece if not _is_empty(cells)}
        n_empty += len(piece) - len(filled)
        pieces.append(pd.DataFrame(filled.values(), list(filled), header, dtype=dtype))
    if n_empty:
        notes.append(f"{n_empty} empty rows were skipped.")
    cells = pd.concat(pieces) if pieces else pd.DataFrame(columns=header)
    unnamed = [h for place, h in enumerate(header, 1) if h == f"column {place}"]
    margins = [name for name in unnamed if _is_empty(cells[name].tolist())]
    table = Table(source, cells.drop(columns=margins), notes=tuple(notes))
    return without_summaries(_without_footnotes(table)) if len(table.cells) else table


def _has_row_names(header: Sequence[str], body: Sequence[Row]) -> bool:
    """R's `write.table` gives each row a distinct name, and no heading for them."""
    rows = [cells for _, cells in body if not _is_empty(cells)]
    return (
        all(len(cells) == len(header) + 1 for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
        and any(cells[-1].strip() for cells in rows)
    )


def _without_footnotes(table: Table) -> Table:
    """A footnote is lone text that ends the table, after a gap or in the form of a note."""
    cells, lone = table.cells, {}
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
            return replace(table, cells=cells.loc[: number - 1], notes=(*table.notes, note))
    return table


def _is_empty(cells: list[Any]) -> bool:
    for cell in cells:  # noqa: SIM110 (a generator for each of millions of rows is slow)
        if str(cell).strip():
            return False
    return True


def _fitted(source: str, number: int, cells: list[Any], width: int) -> list[Any]:
    if len(cells) == width:
        return cells
    if len(cells) < width or not _is_empty(cells[width:]):
        raise InputError(
            f"{source}, row {number}: it has {len(cells)} cells where the header has {width}, "
            f"starting {str(cells[0])[:60]!r}"
        )
    return cells[:width]
