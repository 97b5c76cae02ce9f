"""Tables for a user's spreadsheet, in which text never becomes a formula."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.errors import InputError
from deferlab.files import numerals
from deferlab.files.numerals import Numerals
from deferlab.files.table import Table
from deferlab.storage import PathLike, write_bytes, write_text

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_PREFIX = "deferlab_"
_EXCEL_ROWS = 1_048_575
# A spreadsheet's numbers have 15 digits, and a leading zero or plus marks a code.
_CODE = r"[-+]?0[0-9].*|\+.*|[0-9]{16,}|[0-9]+[eE][0-9]+"


def write_list(
    table: Table, added: Mapping[str, Any], path: PathLike, numeric: Sequence[str] = ()
) -> list[str]:
    """The user's table with columns added, and any note on their names.

    In a format that has types, `numeric` and any other columns of plain numbers become numbers.
    """
    # A column that has the prefix already is ours, and replaces that of an earlier list.
    plain = [name for name in added if not name.startswith(_PREFIX)]
    prefix, notes = "", []
    while taken := [prefix + name for name in plain if table.has(prefix + name)]:
        prefix += _PREFIX
        notes = [f"The file has a column {taken[0]!r}, so the added columns start with {prefix!r}."]
    cells, suffix = table.cells.copy(), Path(path).suffix.lower()
    if suffix in (".xlsx", ".parquet") and not table.is_typed:
        for name in cells.columns.drop_duplicates(keep=False):
            if cells[name].dtype == "str":
                cells[name] = _typed(table, name, name in map(table.find, numeric))
    # A program that takes semicolons expects them in its CSV files. No other does.
    delimiter = "," if suffix == ".csv" and table.delimiter != ";" else table.delimiter
    listed = cells.assign(**{prefix + k if k in plain else k: v for k, v in added.items()})
    write_table(listed, path, delimiter, "," if table.decimal_mark == "," else ".")
    return notes


def write_table(
    table: pd.DataFrame, path: PathLike, delimiter: str = ",", decimal: str = "."
) -> None:
    """In the format that the path's suffix names."""
    match check_suffix(path):
        case ".parquet":
            write_bytes(_parquet(table, path), path)
        case ".xlsx":
            write_bytes(_workbook(table, path), path)
        case suffix:
            inert = pd.concat([_inert(column) for _, column in table.items()], axis=1)
            header = _inert(pd.Series(table.columns, dtype="str")).tolist()
            separator = "\t" if suffix == ".tsv" else delimiter
            text = inert.to_csv(index=False, header=header, sep=separator, decimal=decimal)
            write_text(text, path)


def check_suffix(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise InputError(f"{path} must end in one of {', '.join(SUFFIXES)}")
    return suffix


def _typed(table: Table, name: str, is_numeric: bool) -> pd.Series:
    """A column as numbers, unless that would change an ID or a code."""
    text = table.text(name).dropna()
    if not is_numeric and (text.empty or _holds_codes(text)):
        return table.cells[name]
    try:
        values = table.numbers(name)
    except InputError:
        return table.cells[name]
    return values.astype("Int64") if text.str.fullmatch("-?[0-9]{1,15}").all() else values


def _holds_codes(text: pd.Series) -> bool:
    if text.str.fullmatch(_CODE).any():
        return True
    # Programs write all decimals to one length, or drop the last zeros. 1.10 beside 1.2 is neither.
    decimals = text.str.extract(r"^[0-9]+\.([0-9]+)$")[0].dropna()
    return bool(decimals.str.len().nunique() > 1 and decimals.str.fullmatch("[0-9]+0").any())


def _inert(column: pd.Series) -> pd.Series:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if column.dtype.kind != "O":
        return column
    text = numerals.column_as_text(column)
    risky = text.str.contains(r"^\s*(?:[=@]|[-+]\s*\S)")
    if risky.any():
        risky[risky] = ~Numerals.of(text[risky].str.strip()).is_numeral
    return text.mask(risky, "'" + text)


def _parquet(table: pd.DataFrame, path: PathLike) -> bytes:
    if table.columns.has_duplicates:
        raise InputError(f"{path}: Parquet cannot hold two columns of one name; write CSV")
    typed = table.infer_objects()
    untyped = (name for name, column in typed.items() if column.dtype == object)
    mixed = {n: numerals.column_as_text(typed[n]) for n in untyped if not _is_of_one_type(typed[n])}
    return typed.assign(**mixed).to_parquet(index=False)


def _is_of_one_type(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("boolean", "bytes", "date", "decimal", "time")


def _workbook(table: pd.DataFrame, path: PathLike) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(table) > _EXCEL_ROWS:
        raise InputError(f"{path}: a sheet holds at most {_EXCEL_ROWS:,} rows; write CSV")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: Any) -> Any:
        is_long_id = pd.api.types.is_integer(value) and abs(int(value)) >= 10**15
        if not isinstance(value, str) and not is_long_id:
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, str(value))
        text.data_type = "s"
        return text if value else None

    content = io.BytesIO()
    try:
        for row in (table.columns, *table.itertuples(index=False)):
            sheet.append([cell(value) for value in row])
        workbook.save(content)
    except (IllegalCharacterError, TypeError, ValueError) as error:
        raise InputError(f"{path}: Excel cannot hold a cell ({error!r}); write CSV") from error
    return content.getvalue()
