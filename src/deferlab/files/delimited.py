"""Delimited text: its encoding, its delimiter and its quotes."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from deferlab.errors import InputError
from deferlab.files.keys import folded
from deferlab.files.layout import Header, Row, assemble, best_header
from deferlab.files.table import BYTE_ORDER_MARK, Table

_DELIMITERS = "\t;,|"
_NAME_ENCODING = (
    "name its encoding with --encoding, or with `encoding` in a cohort's entry"
)


class _Decoded(NamedTuple):
    """A file's text, the encoding in which it was read, and a note if that was
    assumed.
    """

    text: str
    encoding: str
    notes: list[str]


def read_delimited(
    source: str, raw: bytes, expected: Sequence[str], encoding: str | None
) -> Table:
    """Read text under the delimiter that gives the most `expected` columns.

    A misplaced quote is refused, and so are bytes that are no text in `encoding`.
    """
    if not raw.strip(codecs.BOM_UTF8 + codecs.BOM_UTF16):
        raise InputError(f"{source} is empty")
    text, encoding, notes = _decode(source, raw, encoding)

    def fit(delimiter: str) -> Header:
        return best_header(
            _parse(source, text[:2_000_000], delimiter, strict=False), expected
        )

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS}
    delimiter = max(fits, key=lambda each: (fits[each].n_expected, fits[each].n_filled))
    # Spaces also stand inside cells, so they are the delimiter only if nothing else can
    # be.
    if (
        fits[delimiter].n_expected
        < len(set(map(folded, expected)))
        == fit(" ").n_expected
    ):
        delimiter = " "
    # With commas, one cell too many is more often a decimal comma, unless R's quotes
    # are there.
    like_r = delimiter in "\t " or re.match(r'"[^\n]*\n"', text) is not None
    rows = _parse(source, text, delimiter, strict=True)
    table = assemble(
        source, rows, expected=expected, dtype="str", may_have_row_names=like_r
    )
    mark = BYTE_ORDER_MARK.encode(encoding, "ignore")
    return replace(
        table,
        delimiter=delimiter,
        encoding=encoding,
        has_byte_order_mark=bool(mark) and raw.startswith(mark),
        notes=(*notes, *table.notes),
    )


def _decode(source: str, raw: bytes, encoding: str | None) -> _Decoded:
    notes = []
    if encoding:
        try:
            text = raw.decode(encoding)
        except LookupError as error:
            raise InputError(
                f"{encoding!r} is not an encoding, as gbk and cp1250 are"
            ) from error
        except UnicodeError as error:
            raise InputError(
                f"{source} is not in the encoding {encoding}: {error}"
            ) from error
    else:
        from bs4 import UnicodeDammit

        # Latin-1 adds the five bytes that Windows-1252 lacks, so that no detector is
        # ever asked.
        decoded = UnicodeDammit(
            raw, user_encodings=["utf-8", "windows-1252", "latin-1"]
        )
        text = str(decoded.unicode_markup)
        encoding = str(decoded.original_encoding)
        if "utf" not in encoding and (
            word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)
        ):
            notes.append(
                f"{source} was read as Windows-1252, which gives {word[0]!r}. "
                f"If that is garbled, {_NAME_ENCODING}."
            )
    if "\0" in text:
        advice = f"save it as UTF-8 CSV, or {_NAME_ENCODING}"
        raise InputError(f"{source} is not text or a known format: {advice}")
    return _Decoded(text.removeprefix(BYTE_ORDER_MARK), encoding, notes)


def _parse(source: str, text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    # `StringIO` would take four bytes for each character.
    file = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    lines = (line.rstrip(" \r\n") + "\n" for line in file)
    reader = csv.reader(
        lines, delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        if strict and "field limit" in str(error):
            raise InputError(
                f"{source}, row {number}: a cell is longer than the limit of "
                f"{csv.field_size_limit():,} characters, or a quote is never closed"
            ) from error
        if strict:
            raise InputError(
                f"{source}, row {number}: a quote is misplaced ({error})"
            ) from error
