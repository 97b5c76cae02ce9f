"""The one reader of users' files: delimited text, spreadsheets, Parquet and Stata."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.io.common import get_handle

from deferlab.errors import InputError, one_line
from deferlab.files.delimited import read_delimited
from deferlab.files.layout import HEADER_WITHIN
from deferlab.files.table import Table
from deferlab.files.workbooks import read_workbook
from deferlab.storage import PathLike, stamp_of

MAX_UNPACKED_BYTES = 2 * 10**9
# As floats, which a null would make them, long IDs would merge.
_NULLABLE = {
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
}


def read_table(
    path: PathLike,
    expected: Sequence[str],
    max_rows: int,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """The header is the row that names the most of the `expected` columns."""
    source = str(path)
    try:
        raw = _unpacked(source)
        if raw.startswith(b"PAR1"):
            table = _read_parquet(source, raw, max_rows)
        elif raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            table = read_workbook(source, raw, expected, sheet)
        elif raw.startswith(b"<stata_dta>") or source.lower().endswith(".dta"):
            table = from_frame(source, pd.read_stata(io.BytesIO(raw)))
        else:
            _check_lines(source, raw, max_rows)
            table = read_delimited(source, raw, expected, encoding)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror or error}") from error
    except Exception as error:
        # Each format's library has errors of its own for a file that is cut short or foreign.
        raise InputError(f"{source} is damaged, or is not a table ({one_line(error)})") from error
    _check_size(source, len(table.cells), max_rows)
    for name in expected:
        table.find(name)
    if not len(table.cells):
        raise InputError(f"{source} has a header but no rows")
    return table


def _unpacked(source: str) -> bytes:
    """The file's content. A suffix such as `.gz` or `.zip` says that it is compressed."""
    path = Path(source).expanduser().absolute()
    limit = max(MAX_UNPACKED_BYTES, path.stat().st_size)
    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        raw = opened.handle.read(limit + 1)
    if len(raw) > limit:
        raise InputError(f"{source} unpacks to more than the limit of {limit / 1e9:g} GB")
    return raw


def _check_size(source: str, n_rows: int, max_rows: int, allowance: int = 0) -> None:
    if n_rows > max_rows + allowance:
        raise InputError(
            f"{source} has about {n_rows:,} rows, and the limit is {max_rows:,}: take a random "
            "sample of the patients or, to make a list, split the file"
        )


def _check_lines(source: str, raw: bytes, max_rows: int) -> None:
    """Refuse a file far past the limit before parsing it."""
    # Empty rows and doubled line ends are not data, hence the cheap count must be confirmed.
    if max(raw.count(b"\n"), raw.count(b"\r")) > max_rows + HEADER_WITHIN:
        filled = sum(1 for line in io.BytesIO(raw) if line.strip(b"\0\r\n\t ,;|"))
        _check_size(source, filled, max_rows, allowance=HEADER_WITHIN)


def _read_parquet(source: str, raw: bytes, max_rows: int) -> Table:
    file = pq.ParquetFile(pa.BufferReader(raw))
    _check_size(source, file.metadata.num_rows, max_rows)
    columns = file.read(use_threads=False)
    table = from_frame(source, columns.to_pandas(types_mapper=_NULLABLE.get))
    stamp = stamp_of(columns)
    return replace(table, stamp=stamp) if {"format_version", "untested"} <= stamp.keys() else table


def from_frame(source: str, frame: pd.DataFrame) -> Table:
    cells = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    return Table(source, cells.rename(columns=str).set_axis(range(1, len(cells) + 1)))
