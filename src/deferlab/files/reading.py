"""The one reader of users' files: delimited text, spreadsheets, Parquet, Stata and
JSON.
"""

import bz2
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from deferlab.checks import MAX_PREDICTIONS
from deferlab.errors import InputError, listing, one_line
from deferlab.files.delimited import read_delimited
from deferlab.files.layout import HEADER_WITHIN
from deferlab.files.stata import read_stata
from deferlab.files.table import Table
from deferlab.files.workbooks import read_workbook
from deferlab.storage import PathLike, metadata_of

MAX_UNPACKED_BYTES = 2 * 10**9
# As floats, which a null would make them, long IDs would merge.
_NULLABLE = {
    pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name)
    for name in (
        "Int8",
        "Int16",
        "Int32",
        "Int64",
        "UInt8",
        "UInt16",
        "UInt32",
        "UInt64",
    )
}
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
# How the files of programs that we do not read begin.
_FOREIGN = {
    (b"$FL2", b"$FL3"): "an SPSS file",
    (b"HEADER RECORD*******",): "a SAS transport file",
    (bytes(12) + b"\xc2\xea\x81\x60",): "a SAS data set",
}


class InputFile(NamedTuple):
    """A file that a command was given, with the options that say how to read it."""

    file: Path
    sheet: str | None
    encoding: str | None

    def read(self, *columns: str | None) -> Table:
        """Read the table, and refuse one that lacks any of these columns."""
        expected = [column for column in columns if column]
        return read_table(
            self.file,
            expected,
            max_rows=MAX_PREDICTIONS,
            sheet=self.sheet,
            encoding=self.encoding,
        )


def read_table(
    path: PathLike,
    expected: Sequence[str],
    max_rows: int,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a user's table, in whichever format its content shows.

    The header is the row that names the most of the `expected` columns. A file is
    refused if it lacks one of them, is damaged, or has no rows or more than `max_rows`.
    """
    source = str(path)
    try:
        raw = _unpacked(source)
        if kinds := [
            kind for starts, kind in _FOREIGN.items() if raw.startswith(starts)
        ]:
            raise InputError(
                f"{source} is {kinds[0]}: save it as CSV, Excel, Parquet or Stata"
            )
        if raw.startswith(b"PAR1"):
            table = _read_parquet(source, raw, max_rows)
        elif raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            table = read_workbook(source, raw, expected=expected, sheet=sheet)
        elif raw.startswith(b"<stata_dta>") or source.lower().endswith(".dta"):
            table = from_frame(source, read_stata(raw))
        elif _JSON.match(raw):
            table = _read_json(source, raw, max_rows)
        else:
            _check_lines(source, raw, max_rows)
            table = read_delimited(source, raw, expected=expected, encoding=encoding)
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"there is not enough memory to read {source}") from error
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror or error}") from error
    except Exception as error:
        # Each format's library has errors of its own for a file that is cut short or
        # foreign.
        raise InputError(
            f"{source} is damaged, or is not a table ({one_line(error)})"
        ) from error
    check_size(source, len(table.cells), max_rows)
    for name in expected:
        table.find(name)
    if not len(table.cells):
        raise InputError(f"{source} has a header but no rows")
    return table


def _unpacked(source: str) -> bytes:
    """Give a file's content. A suffix such as `.gz` says that it is compressed."""
    path = Path(source).expanduser().absolute()
    limit = max(MAX_UNPACKED_BYTES, path.stat().st_size)
    content = io.BytesIO()
    with _opened(path) as file:
        while piece := file.read(2**20):
            if content.tell() + content.write(piece) > limit:
                raise InputError(
                    f"{source} unpacks to more than the limit of {limit / 1e9:g} GB"
                )
    return content.getvalue()


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() == ".tar" or ".tar" in path.suffixes[-2:-1]:
        with tarfile.open(path) as bundle:
            name = _only_file(path, [each.name for each in bundle if each.isfile()])
            yield cast(IO[bytes], bundle.extractfile(name))
        return
    if path.suffix.lower() != ".zip":
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
        return
    with (
        zipfile.ZipFile(path) as archive,
        archive.open(_only_file(path, archive.namelist())) as file,
    ):
        yield file


def _only_file(path: Path, names: Sequence[str]) -> str:
    # The Finder adds hidden files of its own.
    names = [name for name in names if not re.search(r"(^|/)\.[^/]*$|/$", name)]
    if len(names) != 1:
        raise InputError(
            f"{path} must hold one file, and holds {len(names)}: {listing(names)}"
        )
    return names[0]


def check_size(source: str, n_rows: int, max_rows: int, allowance: int = 0) -> None:
    """Refuse a table with more rows than the limit."""
    if n_rows > max_rows + allowance:
        raise InputError(
            f"{source} has about {n_rows:,} rows, and the limit is {max_rows:,}: take "
            "a random sample of the patients or, to make a list, split the file"
        )


def _check_lines(source: str, raw: bytes, max_rows: int) -> None:
    """Refuse a file far past the limit before parsing it."""
    # Empty rows and doubled line ends are not data, hence the cheap count must be
    # confirmed.
    if max(raw.count(b"\n"), raw.count(b"\r")) > max_rows + HEADER_WITHIN:
        filled = sum(1 for line in io.BytesIO(raw) if line.strip(b"\0\r\n\t ,;|"))
        check_size(source, filled, max_rows, allowance=HEADER_WITHIN)


def _read_parquet(source: str, raw: bytes, max_rows: int) -> Table:
    file = pq.ParquetFile(pa.BufferReader(raw))
    check_size(source, file.metadata.num_rows, max_rows)
    columns = file.read(use_threads=False)
    table = from_frame(source, columns.to_pandas(types_mapper=_NULLABLE.get))
    metadata = metadata_of(columns)
    is_the_workflows = {"format_version", "untested"} <= metadata.keys()
    return replace(table, metadata=metadata) if is_the_workflows else table


def _read_json(source: str, raw: bytes, max_rows: int) -> Table:
    """Read a list of records, or one record on each line."""
    text = raw.decode("utf-8-sig").strip()
    advice = "save it as a list of records, or with one record on each line"
    try:
        if text.startswith("["):
            records = json.loads(text)
        else:
            _check_lines(source, raw, max_rows)
            records = [json.loads(line) for line in text.split("\n") if line.strip()]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source} is JSON that is cut short or nested: {advice}"
        ) from error
    if len(records) == 1 and any(
        isinstance(cell, dict | list) for cell in records[0].values()
    ):
        raise InputError(f"{source} is nested JSON: {advice}")
    # As objects at first, or a blank would turn a column of long IDs into floats.
    return from_frame(source, pd.DataFrame(records, dtype=object).infer_objects())


def from_frame(source: str, frame: pd.DataFrame) -> Table:
    """Take a data frame as a table, whose rows are counted from 1."""
    cells = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    for place in np.flatnonzero(cells.dtypes.astype(str).isin(("float32", "Float32"))):
        # Through its shortest text, so that 99.9 is the 99.9 of a CSV, and not
        # 99.900002.
        text = pa.array(cells.iloc[:, place]).cast(pa.string())
        cells.isetitem(place, text.cast(pa.float64()).to_numpy(zero_copy_only=False))
    cells = cells.rename(columns=str).set_axis(range(1, len(cells) + 1))
    return Table(source, cells, is_typed=True)
