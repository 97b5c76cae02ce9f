"""Tables for a user's spreadsheet, in which text never becomes a formula."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.errors import InputError
from deferlab.files import numerals
from deferlab.files.keys import LIKE_A_FORMULA, folded
from deferlab.files.numerals import Numerals
from deferlab.files.patients import ID_NAME
from deferlab.files.replacing import keep_if_different
from deferlab.files.table import BYTE_ORDER_MARK, Table
from deferlab.storage import PathLike, write_bytes

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_PREFIX = "deferlab_"
_EXCEL_ROWS = 1_048_575
_EXCEL_CHARACTERS = 32_767
# A spreadsheet's numbers have 15 digits, and a leading zero or plus marks a code.
_CODE = r"[-+]?0[0-9].*|\+.*|[0-9]{16,}|[0-9]+[eE][0-9]+"


def write_list(
    table: Table,
    added: Mapping[str, Any],
    path: PathLike,
    *,
    numeric: Sequence[str] = (),
    by: str | None = None,
) -> list[str]:
    """Write the user's table with columns added, and give notes on their names and on
    the file.

    In a format that has types, `numeric` and any other columns of plain numbers become
    numbers, but for the levels in `by`. A file with other content is kept under another
    name.
    """
    # A column that has the prefix already is ours, and replaces that of an earlier
    # list.
    plain = [name for name in added if not name.startswith(_PREFIX)]
    prefix = ""
    notes = []
    while taken := [prefix + name for name in plain if table.has(prefix + name)]:
        prefix += _PREFIX
        notes = [
            f"The file has a column {taken[0]!r}, so the added columns start with "
            f"{prefix!r}."
        ]
    cells = table.cells.copy()
    suffix = check_suffix(path)
    if suffix in (".xlsx", ".parquet") and not table.is_typed:
        for name in cells.columns.drop_duplicates(keep=False):
            if cells[name].dtype == "str":
                is_label = bool(ID_NAME.fullmatch(folded(name))) or folded(
                    name
                ) == folded(by)
                is_numeric = name in map(table.find, numeric)
                cells[name] = _typed(
                    table, name, is_numeric=is_numeric, is_label=is_label
                )
    listed = cells.assign(
        **{prefix + k if k in plain else k: v for k, v in added.items()}
    )
    content = _as_bytes(listed, path, like=table)
    # With its own suffix, the copy would be taken for one more list by a pattern such
    # as *.csv.
    if kept := keep_if_different(Path(path), content, suffix=".bak"):
        notes.append(f"The file that was there is kept as {kept}.")
    write_bytes(content, path)
    return notes


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """Write a table of our own, in the format that the path's suffix names."""
    write_bytes(_as_bytes(table, path, like=Table("", pd.DataFrame())), path)


def _as_bytes(table: pd.DataFrame, path: PathLike, like: Table) -> bytes:
    """Give a file's content, with the delimiter, decimals and encoding of `like`."""
    suffix = check_suffix(path)
    if suffix == ".parquet":
        return _parquet(table, path)
    if suffix == ".xlsx":
        return _workbook(table, path)
    # A program that takes semicolons expects them in its CSV files. No other does.
    delimiter = "," if suffix == ".csv" and like.delimiter != ";" else like.delimiter
    inert = pd.concat([_inert(column) for _, column in table.items()], axis=1)
    text = inert.to_csv(
        index=False,
        header=_inert(pd.Series(table.columns, dtype="str")).tolist(),
        sep="\t" if suffix == ".tsv" else delimiter,
        decimal="," if like.decimal_mark == "," else ".",
    )
    mark = BYTE_ORDER_MARK if like.has_byte_order_mark else ""
    # Only a note of ours can have a letter that the user's encoding lacks.
    return (mark + text).encode(like.encoding, "backslashreplace")


def check_suffix(path: PathLike) -> str:
    """Give a path's suffix, and refuse one that names no format that we write."""
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise InputError(f"{path} must end in one of {', '.join(SUFFIXES)}")
    return suffix


def _typed(table: Table, name: str, *, is_numeric: bool, is_label: bool) -> pd.Series:
    """Give a column as numbers, unless that would change an ID or a code."""
    text = table.text(name).dropna()
    is_whole = text.str.fullmatch("-?[0-9]{1,15}").all()
    if not is_numeric and (
        text.empty or _holds_codes(text) or (is_label and not is_whole)
    ):
        return table.cells[name]
    try:
        values = table.numbers(name)
    except InputError:
        return table.cells[name]
    return values.astype("Int64") if is_whole else values


def _holds_codes(text: pd.Series) -> bool:
    if text.str.fullmatch(_CODE).any():
        return True
    # Programs write all decimals to one length, or drop the last zeros. 1.10 beside 1.2
    # is neither.
    decimals = text.str.extract(r"^[0-9]+\.([0-9]+)$")[0].dropna()
    return bool(
        decimals.str.len().nunique() > 1 and decimals.str.fullmatch("[0-9]+0").any()
    )


def _inert(column: pd.Series) -> pd.Series:
    """Put an apostrophe before any cell that a spreadsheet would run as a formula."""
    if column.dtype.kind != "O":
        return column
    text = numerals.column_as_text(column)
    risky = text.str.contains(f"^{LIKE_A_FORMULA}")
    if risky.any():
        risky[risky] = ~Numerals.of(text[risky].str.strip()).is_numeral
    return text.mask(risky, "'" + text)


def _parquet(table: pd.DataFrame, path: PathLike) -> bytes:
    if table.columns.has_duplicates:
        raise InputError(
            f"{path}: Parquet cannot hold two columns of one name; write CSV"
        )
    typed = table.infer_objects()
    untyped = (name for name, column in typed.items() if column.dtype == object)
    mixed = {
        n: numerals.column_as_text(typed[n])
        for n in untyped
        if not _is_of_one_type(typed[n])
    }
    return typed.assign(**mixed).to_parquet(index=False)


def _is_of_one_type(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in (
        "boolean",
        "bytes",
        "date",
        "decimal",
        "time",
    )


def _workbook(table: pd.DataFrame, path: PathLike) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(table) > _EXCEL_ROWS:
        raise InputError(
            f"{path}: a sheet holds at most {_EXCEL_ROWS:,} rows; write CSV"
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: Any) -> Any:
        is_long_id = pd.api.types.is_integer(value) and abs(int(value)) >= 10**15
        if not isinstance(value, str) and not is_long_id:
            return None if pd.isna(value) else value
        if len(str(value)) > _EXCEL_CHARACTERS:
            raise ValueError(f"it has more than {_EXCEL_CHARACTERS:,} characters")
        text = WriteOnlyCell(sheet, str(value))
        text.data_type = "s"
        return text if value else None

    content = io.BytesIO()
    try:
        for row in (table.columns, *table.itertuples(index=False)):
            sheet.append([cell(value) for value in row])
        workbook.save(content)
    except (IllegalCharacterError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: Excel cannot hold a cell ({error!r}); write CSV"
        ) from error
    return content.getvalue()
