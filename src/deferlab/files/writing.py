"""Tables for a user's spreadsheet, in which text never becomes a formula."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.errors import InputError
from deferlab.files import numerals
from deferlab.storage import PathLike, write_bytes, write_text

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_EXCEL_ROWS = 1_048_575


def write_table(
    table: pd.DataFrame, path: PathLike, delimiter: str = ",", decimal: str = "."
) -> None:
    """In the format that the path's suffix names."""
    match Path(path).suffix.lower():
        case ".parquet":
            write_bytes(_parquet(table, path), path)
        case ".xlsx":
            write_bytes(_workbook(table, path), path)
        case ".csv" | ".tsv" | ".txt" as suffix:
            inert = pd.concat([_inert(column) for _, column in table.items()], axis=1)
            header = _inert(pd.Series(table.columns, dtype="str")).tolist()
            separator = "\t" if suffix == ".tsv" else delimiter
            write_text(
                inert.to_csv(index=False, header=header, sep=separator, decimal=decimal), path
            )
        case _:
            raise InputError(f"{path} must end in one of {', '.join(SUFFIXES)}")


def _inert(column: pd.Series) -> pd.Series:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if column.dtype.kind != "O":
        return column
    text = numerals.column_as_text(column)
    stripped = text.str.strip()
    risky = stripped.str.contains(r"^[=@]|^[-+].") & ~numerals.look_numeric(stripped)
    return text.mask(risky, "'" + text)


def _parquet(table: pd.DataFrame, path: PathLike) -> bytes:
    if table.columns.has_duplicates:
        raise InputError(f"{path}: Parquet cannot hold two columns of one name; write CSV")
    typed = table.infer_objects()
    mixed = {
        name: numerals.column_as_text(column)
        for name, column in typed.items()
        if column.dtype == object
    }
    return typed.assign(**mixed).to_parquet(index=False)


def _workbook(table: pd.DataFrame, path: PathLike) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(table) > _EXCEL_ROWS:
        raise InputError(f"{path}: a sheet holds at most {_EXCEL_ROWS:,} rows; write CSV")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, value)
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
