"""Spreadsheets: which sheet holds the table, and its cells."""

import io
import zipfile
from collections.abc import Iterator, Sequence

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from deferlab.errors import InputError, listing
from deferlab.files.layout import assemble, best_header
from deferlab.files.table import Table, folded


def read_workbook(source: str, raw: bytes, expected: Sequence[str], sheet: str | None) -> Table:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    names = [name for name in workbook.sheet_names if not sheet or folded(name) == folded(sheet)]
    if not names:
        raise InputError(f"{source} has no sheet {sheet!r}, only {listing(workbook.sheet_names)}")
    sheets = {n: workbook.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in names}
    visible = {s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible}

    # Of two sheets with the same columns, the user means the one that they can see.
    headers = {name: best_header(enumerate(rows, 1), expected) for name, rows in sheets.items()}
    fits = {name: (header.n_expected, name in visible) for name, header in headers.items()}
    best = max(names, key=lambda name: (fits[name], headers[name].n_filled))
    if len(rivals := [name for name in names if fits[name] == fits[best]]) > 1 and fits[best][0]:
        raise InputError(
            f"{source}: sheets {listing(rivals)} all have these columns; name the sheet"
        )
    rows = sheets[best]
    for row, column, text in _error_cells(raw, best):
        rows[row - 1][column - 1] = text
    return assemble(source, enumerate(rows, 1), expected, object)


def _error_cells(raw: bytes, sheet: str) -> Iterator[tuple[int, int, str]]:
    """calamine reads `#DIV/0!` as an empty cell. openpyxl does not, but is ten times as slow."""
    if not zipfile.is_zipfile(io.BytesIO(raw)):
        return
    with zipfile.ZipFile(io.BytesIO(raw)) as parts:
        names = [name for name in parts.namelist() if name.endswith(".xml") and "sheets/" in name]
        if not any(b' t="e"' in parts.read(name) for name in names):
            return
    from openpyxl import load_workbook

    cells = load_workbook(io.BytesIO(raw), read_only=True, data_only=True)[sheet]
    cells.reset_dimensions()
    for cell in (cell for row in cells.iter_rows() for cell in row):
        if cell.data_type == "e" and cell.value:
            yield cell.row, cell.column, cell.value
