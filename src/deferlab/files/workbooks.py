"""Spreadsheets: which sheet holds the table, and its cells."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from deferlab.errors import InputError, listing
from deferlab.files.layout import assemble, best_header
from deferlab.files.table import Table, folded

# A formula that a program wrote, and that no spreadsheet has calculated.
_NO_VALUE = rb"(</f>|<f [^>]*/>)(<v ?/>|<v></v>)?</c>"
_HIDDEN_ERRORS = (
    "a formula's error, such as #DIV/0!, cannot be told from an empty cell, and counts as missing. "
    "To have such cells named, save the file as .xlsx."
)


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
        cause = f"sheets {listing(rivals)} all have these columns"
        raise InputError(f"{source}: {cause}; name the sheet")
    rows = sheets[best]
    xml = _sheets_xml(raw)
    if b' t="e"' in xml:
        for cell in _cells(raw, best, stored=True):
            if cell.data_type == "e" and cell.value:
                rows[cell.row - 1][cell.column - 1] = cell.value
    if re.search(_NO_VALUE, xml):
        _refuse_bare_formulas(source, raw, best)
    table = assemble(source, enumerate(rows, 1), expected, object)
    may_hide_errors = not xml or b"table:formula" in xml
    if may_hide_errors and (table.cells == "").any(axis=None):
        return replace(table, notes=(*table.notes, f"In {source}, {_HIDDEN_ERRORS}"))
    return table


def _sheets_xml(raw: bytes) -> bytes:
    """Of .xlsx and .ods. The older formats are binary, and have none."""
    if not zipfile.is_zipfile(io.BytesIO(raw)):
        return b""
    with zipfile.ZipFile(io.BytesIO(raw)) as parts:
        names = filter(re.compile(r".*sheets/.*\.xml|content\.xml").fullmatch, parts.namelist())
        return b"".join(map(parts.read, names))


def _cells(raw: bytes, sheet: str, stored: bool) -> Iterator[Any]:
    """calamine reads `#DIV/0!` as an empty cell. openpyxl does not, but is ten times as slow."""
    from openpyxl import load_workbook

    cells = load_workbook(io.BytesIO(raw), read_only=True, data_only=stored)[sheet]
    cells.reset_dimensions()
    return (cell for row in cells.iter_rows() for cell in row)


def _refuse_bare_formulas(source: str, raw: bytes, sheet: str) -> None:
    for formula, stored in zip(_cells(raw, sheet, False), _cells(raw, sheet, True), strict=True):
        if formula.data_type == "f" and stored.value is None and stored.data_type == "n":
            raise InputError(
                f"{source}, cell {formula.coordinate}: its formula has no stored value. Open the "
                "file in a spreadsheet program, and save it again"
            )
