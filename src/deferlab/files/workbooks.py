"""Spreadsheets: which sheet holds the table, and its cells."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from deferlab.errors import InputError, listing, one_line
from deferlab.files.formula_errors import ErrorCell, find_errors
from deferlab.files.keys import folded
from deferlab.files.layout import assemble, best_header
from deferlab.files.table import Table

SheetRows = list[list[Any]]


def read_workbook(
    source: str, raw: bytes, expected: Sequence[str], sheet: str | None
) -> Table:
    """Read the named sheet, or else the one whose header has the most of the expected
    columns.
    """
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    names = [
        name
        for name in workbook.sheet_names
        if not sheet or folded(name) == folded(sheet)
    ]
    if not names:
        raise InputError(
            f"{source} has no sheet {sheet!r}, only {listing(workbook.sheet_names)}"
        )
    sheets, failures = _read_sheets(workbook, names)
    visible = {
        s.name
        for s in workbook.sheets_metadata
        if s.visible == SheetVisibleEnum.Visible
    }

    # Of two sheets with the same columns, the user means the one that they can see.
    headers = {
        name: best_header(enumerate(rows, 1), expected) for name, rows in sheets.items()
    }
    fits = {
        name: (header.n_expected, name in visible) for name, header in headers.items()
    }
    n_wanted = len(set(map(folded, expected)))
    if failures and all(header.n_expected < n_wanted for header in headers.values()):
        raise InputError(
            f"{source}: {failures[0]}; delete any stray cell far from its table"
        )
    best = max(sheets, key=lambda name: (fits[name], headers[name].n_filled))
    if (
        len(rivals := [name for name in sheets if fits[name] == fits[best]]) > 1
        and fits[best][0]
    ):
        cause = f"sheets {listing(rivals)} all have these columns"
        raise InputError(f"{source}: {cause}; name the sheet")
    rows = _with_errors(sheets[best], find_errors(source, raw, best))
    table = assemble(source, enumerate(rows, 1), expected=expected, dtype=object)
    skipped = (
        f"In {source}, {failure}. The sheet {best!r} was read." for failure in failures
    )
    return replace(table, notes=(*table.notes, *skipped))


def _read_sheets(
    workbook: Any, names: Sequence[str]
) -> tuple[dict[str, SheetRows], list[str]]:
    """Give the rows of each sheet that can be read, and a cause for each that
    cannot.
    """
    sheets = {}
    failures = []
    for name in names:
        try:
            sheets[name] = workbook.get_sheet_by_name(name).to_python(
                skip_empty_area=False
            )
        except (CalamineError, OverflowError, ValueError) as error:
            failures.append(f"the sheet {name!r} cannot be read ({one_line(error)})")
    return sheets, failures


def _with_errors(rows: SheetRows, errors: Sequence[ErrorCell]) -> SheetRows:
    """Write each error into its cell.

    One in the last row or column may lie beyond the rows.
    """
    if not errors:
        return rows
    width = max(len(rows[0]) if rows else 0, *(error.column + 1 for error in errors))
    n_more = max(error.row + 1 for error in errors) - len(rows)
    filled = [[*row, *[""] * (width - len(row))] for row in [*rows, *[[]] * n_more]]
    for error in errors:
        filled[error.row][error.column] = error.text
    return filled
