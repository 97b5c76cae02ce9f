"""A sheet's cells that hold an error such as #DIV/0!, which calamine reads as empty."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from deferlab.errors import InputError

# A formula that a program wrote, and that no spreadsheet has calculated. Tags may have
# a prefix.
_NO_VALUE = (
    rb"(</(\w+:)?f>|<(\w+:)?f [^>]*/>)\s*"  # The end of a formula,
    rb"(<(\w+:)?v ?/>|<(\w+:)?v></(\w+:)?v>)?\s*"  # an empty value or none,
    rb"</(\w+:)?c>"  # and the end of the cell.
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class ErrorCell(NamedTuple):
    """The row and the column are counted from 0."""

    row: int
    column: int
    text: str


def find_errors(source: str, raw: bytes, sheet: str) -> list[ErrorCell]:
    """List the errors in one sheet of a workbook.

    A formula with no stored value is refused.
    """
    if not zipfile.is_zipfile(io.BytesIO(raw)):
        return list(_in_xls(raw, sheet))
    with zipfile.ZipFile(io.BytesIO(raw)) as parts:
        names = parts.namelist()
        if "content.xml" in names:
            return list(_in_ods(source, parts.read("content.xml"), sheet))
        if "xl/workbook.bin" in names:
            raise InputError(
                f"{source} is an .xlsb, which can hide errors: save it as .xlsx"
            )
        xml = b"".join(
            parts.read(name) for name in names if re.search(r"sheets/.*\.xml$", name)
        )
    # openpyxl is ten times as slow as calamine, so it reads only a file that has such
    # cells.
    if re.search(_NO_VALUE, xml):
        _refuse_bare_formulas(source, raw, sheet)
    if b' t="e"' not in xml:
        return []
    cells = _xlsx_cells(raw, sheet, stored=True)
    return [ErrorCell(c.row - 1, c.column - 1, c.value) for c in cells if _is_error(c)]


def _is_error(cell: Any) -> bool:
    return cell.data_type == "e" and bool(cell.value)


def _xlsx_cells(raw: bytes, sheet: str, *, stored: bool) -> Iterator[Any]:
    from openpyxl import load_workbook

    cells = load_workbook(io.BytesIO(raw), read_only=True, data_only=stored)[sheet]
    cells.reset_dimensions()
    return (cell for row in cells.iter_rows() for cell in row)


def _refuse_bare_formulas(source: str, raw: bytes, sheet: str) -> None:
    formulas = _xlsx_cells(raw, sheet, stored=False)
    for formula, stored in zip(
        formulas, _xlsx_cells(raw, sheet, stored=True), strict=True
    ):
        if (
            formula.data_type == "f"
            and stored.value is None
            and stored.data_type == "n"
        ):
            raise _no_value(source, f"cell {formula.coordinate}")


def _no_value(source: str, place: str) -> InputError:
    return InputError(
        f"{source}, {place}: its formula has no stored value. Open the file in a "
        "spreadsheet program, and save it again"
    )


def _in_xls(raw: bytes, sheet: str) -> Iterator[ErrorCell]:
    import xlrd

    workbook = xlrd.open_workbook(
        file_contents=raw, on_demand=True, logfile=io.StringIO()
    )
    cells = workbook.sheet_by_name(sheet)
    for row in range(cells.nrows):
        for column, kind in enumerate(cells.row_types(row)):
            if kind == xlrd.XL_CELL_ERROR:
                code = cells.cell_value(row, column)
                yield ErrorCell(
                    row, column, xlrd.error_text_from_code.get(code, "#ERROR!")
                )


def _in_ods(source: str, xml: bytes, sheet: str) -> Iterator[ErrorCell]:
    if b":formula=" not in xml and b'value-type="error"' not in xml:
        return
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table")
    table = next(each for each in tables if each.get(f"{_TABLE}name") == sheet)
    for rows, element in _placed(table.iter(f"{_TABLE}table-row"), "rows"):
        for columns, cell in _placed(iter(element), "columns"):
            # LibreOffice and Excel each have their own attribute for the type.
            types = [
                value for name, value in cell.items() if name.endswith("}value-type")
            ]
            text = "".join(cell.itertext()).strip()
            if "error" in types:
                # LibreOffice's own errors, such as Err:502, would otherwise pass for
                # labels.
                shown = text if text.startswith("#") else "#ERROR!"
                yield from (
                    ErrorCell(row, column, shown) for row in rows for column in columns
                )
            elif cell.get(f"{_TABLE}formula") and not types and not len(cell):
                raise _no_value(source, f"row {rows.start + 1}")


def _placed(
    elements: Iterator[ElementTree.Element], kind: str
) -> Iterator[tuple[range, ElementTree.Element]]:
    """Give each row or cell with the places that it fills, since equal ones are stored
    once.
    """
    start = 0
    for element in elements:
        end = start + int(element.get(f"{_TABLE}number-{kind}-repeated", 1))
        yield range(start, end), element
        start = end
