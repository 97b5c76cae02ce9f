"""The one reader of users' files: delimited text, spreadsheets and Parquet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from deferlab.errors import InputError, listing
from deferlab.files.table import Table, folded
from deferlab.storage import PathLike

# A row's number in the file, counted from 1 as an editor does, and its cells.
Row = tuple[int, list[Any]]

_DELIMITERS = "\t;,|"
_HEADER_WITHIN = 100


def read_table(
    path: PathLike, expected: Sequence[str], max_rows: int, sheet: str | None = None
) -> Table:
    """The header is the row that names the most of the `expected` columns."""
    source = str(path)
    try:
        with Path(path).open("rb") as file:
            start = file.read(4)
        if start == b"PAR1":
            table = _read_parquet(source, max_rows)
        elif start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            table = _read_workbook(source, expected, sheet)
        else:
            table = _read_text(source, expected, max_rows)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror or error}") from error
    except (CalamineError, pa.ArrowException) as error:
        raise InputError(f"{source} is damaged, or is not a table: {error}") from error
    _check_size(source, len(table.cells), max_rows)
    for name in expected:
        table.find(name)
    if not len(table.cells):
        raise InputError(f"{source} has a header but no rows")
    return table


def _check_size(source: str, n_rows: int, max_rows: int, allowance: int = 0) -> None:
    if n_rows > max_rows + allowance:
        raise InputError(f"{source} has about {n_rows:,} rows, and the limit is {max_rows:,}")


def _read_parquet(source: str, max_rows: int) -> Table:
    _check_size(source, pq.read_metadata(source).num_rows, max_rows)
    cells = pd.read_parquet(source)
    cells.attrs = {}
    cells = cells.reset_index(drop=not any(cells.index.names), allow_duplicates=True)
    return Table(source, cells.rename(columns=str).set_axis(range(1, len(cells) + 1)))


def _read_workbook(source: str, expected: Sequence[str], sheet: str | None) -> Table:
    with Path(source).open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    names = [name for name in workbook.sheet_names if not sheet or folded(name) == folded(sheet)]
    if not names:
        raise InputError(f"{source} has no sheet {sheet!r}, only {listing(workbook.sheet_names)}")
    sheets = {
        name: list(enumerate(workbook.get_sheet_by_name(name).to_python(skip_empty_area=False), 1))
        for name in names
    }
    fits = {name: _header(rows, expected)[0] for name, rows in sheets.items()}
    best = max(names, key=fits.__getitem__)
    if len(rivals := [name for name in names if fits[name][0] == fits[best][0] > 0]) > 1:
        raise InputError(
            f"{source}: sheets {listing(rivals)} all have these columns; name the sheet"
        )
    return _assemble(source, iter(sheets[best]), expected, object)


def _read_text(source: str, expected: Sequence[str], max_rows: int) -> Table:
    raw = Path(source).read_bytes()
    # Counted before parsing, so that a file far past the limit is refused at once. Empty rows
    # and doubled line ends are not data, hence the cheap count must be confirmed.
    if max(raw.count(b"\n"), raw.count(b"\r")) > max_rows + _HEADER_WITHIN:
        filled = sum(1 for line in io.BytesIO(raw) if line.strip(b"\0\r\n\t ,;|"))
        _check_size(source, filled, max_rows, allowance=_HEADER_WITHIN)
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    readings = charset_normalizer.from_bytes(raw, cp_isolation=encodings, threshold=1)
    # Valid UTF-8 is no accident, though in a table of numbers another reading may score better.
    utf_8 = (reading for reading in readings if reading.encoding == "utf_8" and b"\0" not in raw)
    decoded = next(utf_8, readings.best())
    text = "\0" if decoded is None else str(decoded).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    if "\0" in text:
        raise InputError(f"{source} is not text that deferlab can read: save it as UTF-8 CSV")

    def fit(delimiter: str) -> tuple[int, int]:
        return _header(_parse(source, text[:2_000_000], delimiter, strict=False), expected)[0]

    delimiter = max(_DELIMITERS, key=fit)
    return _assemble(source, _parse(source, text, delimiter, True), expected, "str", delimiter)


def _parse(source: str, text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    lines = (line.rstrip(" \r\n") + "\n" for line in io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{source}, row {number}: a quote is misplaced ({error})") from error


def _header(rows: Iterable[Row], expected: Sequence[str]) -> tuple[tuple[int, int], int]:
    """How well the best row fits (expected names, then filled cells), and its position."""
    wanted = set(map(folded, expected))
    names = ([folded(cell) for cell in cells] for _, cells in islice(rows, _HEADER_WITHIN))
    fits = [(len(wanted.intersection(row)), sum(map(bool, row))) for row in names] or [(0, 0)]
    return max(fits), fits.index(max(fits))


def _assemble(
    source: str, rows: Iterator[Row], expected: Sequence[str], dtype: Any, delimiter: str = ","
) -> Table:
    top = list(islice(rows, _HEADER_WITHIN))
    (_, n_filled), position = _header(top, expected)
    if not n_filled:
        raise InputError(f"{source} is empty")
    number, header = top[position][0], [str(cell).strip() for cell in top[position][1]]
    for name in expected:
        Table(source, pd.DataFrame(columns=header)).find(name)
    width = max(place for place, name in enumerate(header, 1) if name)
    header = [name or f"column {place}" for place, name in enumerate(header[:width], 1)]

    notes = []
    if any(not _is_empty(cells) for _, cells in top[:position]):
        notes.append(f"The header is row {number}; the text above it was skipped.")
    body, pieces, n_empty = chain(top[position + 1 :], rows), [], 0
    # In pieces, since a Python string for each of many million cells takes gigabytes.
    while piece := list(islice(body, 50_000)):
        filled = {n: _fitted(source, n, cells, width) for n, cells in piece if not _is_empty(cells)}
        n_empty += len(piece) - len(filled)
        pieces.append(pd.DataFrame(filled.values(), list(filled), header, dtype=dtype))
    if n_empty:
        notes.append(f"{n_empty} empty rows were skipped.")
    cells = pd.concat(pieces) if pieces else pd.DataFrame(columns=header)
    unnamed = [h for place, h in enumerate(header, 1) if h == f"column {place}"]
    margins = [name for name in unnamed if _is_empty(cells[name].tolist())]
    return Table(source, cells.drop(columns=margins), delimiter, tuple(notes))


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
            f"starting {str(cells[0])[:30]!r}"
        )
    return cells[:width]
