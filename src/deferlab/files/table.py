"""A user's table, whose cells are interpreted only when a column is asked for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from deferlab.checks import Integers
from deferlab.errors import InputError, listing, suggestion
from deferlab.files import numerals
from deferlab.files.ids import first_rounded
from deferlab.files.keys import (
    DASHES,
    WITH_APOSTROPHE,
    Key,
    folded,
    key_among,
    label_key,
)
from deferlab.files.numerals import NumeralError, Numerals

MAX_SUBGROUPS = 50
NO_LEVEL = "(missing)"
MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "?", ".", *DASHES)
# Beside one of these, as in a receptor status or a dipstick reading, a dash is a
# result.
_PLUS = r"[1-4]?\++|\(\+\)|±|\+/?-"
BYTE_ORDER_MARK = "\N{ZERO WIDTH NO-BREAK SPACE}"
# Each pandas call has a fixed cost, so a wide table is interpreted this many cells at a
# time.
_BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class Table:
    """A user's table. `cells` has the file's header, and is indexed by row number."""

    source: str
    cells: pd.DataFrame
    delimiter: str = ","
    notes: tuple[str, ...] = ()
    # Whether the format has types of its own, so that its text is meant as text.
    is_typed: bool = False
    # What the workflow stored beside the columns, if it wrote this file.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # How its text was stored, so that a list of it can be stored alike.
    encoding: str = "utf-8"
    has_byte_order_mark: bool = False
    # By header, the labels that a column has in other files, even if this one lacks
    # them.
    known_labels: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    _texts: dict[str, pd.Series] = field(default_factory=dict, init=False, repr=False)
    _numerals: dict[str, Numerals] = field(default_factory=dict, init=False, repr=False)

    def find_all(self, name: str) -> list[str]:
        """List the headers that `name` means, and refuse a name that means none.

        An exact match settles between headers that differ only in case.
        """
        if not (matches := self._headers.get(folded(name))):
            headers = list(self.cells.columns)
            raise InputError(
                f"{self.source} has no column {name!r}{suggestion(name, headers)}; "
                f"its columns are {listing(headers)}"
            )
        return [header for header in matches if header == name] or matches

    def find(self, name: str) -> str:
        """Give the one header that `name` means, and refuse none or several."""
        if len(matches := self.find_all(name)) > 1:
            raise InputError(
                f"{self.source} has {len(matches)} columns named {name!r}: rename one"
            )
        return matches[0]

    def has(self, name: str) -> bool:
        """Say whether some header is `name`, whatever its case and spacing."""
        return folded(name) in self._headers

    def knowing(self, name: str | None, labels: Iterable[Any]) -> Self:
        """Read a column as one with these labels, so that a lone `-` or `1.10` stays as
        it is.
        """
        if not name or not self.has(name):
            return self
        return replace(
            self, known_labels={**self.known_labels, self.find(name): tuple(labels)}
        )

    def error(self, row: Any, name: str, cause: str) -> InputError:
        """Make the error for a fault in one cell."""
        return InputError(
            f"{self.source}, row {row}, column {self.find(name)!r}: {cause}"
        )

    def each(self, names: Sequence[str]) -> Iterator[str]:
        """Yield the names, with their columns read ahead, which is faster for many."""
        size = max(1, _BATCH_CELLS // max(1, len(self.cells)))
        for start in range(0, len(names), size):
            headers = [self.find(name) for name in names[start : start + size]]
            self._read_texts(headers)
            self._read_numerals(headers)
            yield from names[start : start + size]
            self._texts.clear()
            self._numerals.clear()

    def text(self, name: str, missing: Iterable[Any] = ()) -> pd.Series:
        """Give a column as stripped text, with NaN for a missing value.

        `missing` adds codes to the usual ones.
        """
        if (header := self.find(name)) not in self._texts:
            self._read_texts([header])
        text = self._texts[header]
        codes = {label_key(code) for code in missing}
        coded = (
            [c for c in text.dropna().unique() if label_key(c) in codes]
            if codes
            else []
        )
        return text.mask(text.isin(coded)) if coded else text

    def required(self, name: str, missing: Iterable[Any] = ()) -> pd.Series:
        """Give a column as text, and refuse a missing value."""
        text = self.text(name, missing)
        self.refuse_missing(text, name)
        return text

    def refuse_missing(self, values: pd.Series, name: str) -> None:
        """Refuse the first blank among the values that were read from a column."""
        if not (blank := values.isna()).any():
            return
        count = f" (as in {blank.sum() - 1} more rows)" if blank.sum() > 1 else ""
        filled = [
            cell
            for cell in self.cells.loc[blank.idxmax()].dropna()
            if str(cell).strip()
        ]
        alone = (
            f", and the row holds only {str(filled[0])[:60]!r}"
            if len(filled) == 1
            else ""
        )
        cause = f"the value is missing{count}{alone}; fill or remove it"
        raise self.error(blank.idxmax(), name, cause)

    def refuse_errors(self, name: str, missing: Iterable[Any] = ()) -> None:
        """Refuse a spreadsheet's error, which would otherwise be one more label."""
        text = self.text(name, missing)
        if (broken := text.str.fullmatch(r"#[A-Z/0]+[!?]")).any():
            cause = f"{text[broken].iloc[0]!r} is a formula's error"
            raise self.error(
                broken.idxmax(), name, f"{cause}; correct it, or list it in `missing`"
            )

    def keys(self, name: str, missing: Iterable[Any] = ()) -> pd.Series:
        """Give a column's labels as they are compared."""
        return _mapped(self.text(name, missing), label_key)

    def key_for_codes(self, name: str) -> Key:
        """Choose how to compare a column of IDs or codes."""
        known = self.known_labels.get(self.find(name), ())
        return key_among([*known, *self.text(name).dropna().unique().tolist()])

    def categories(self, name: str, missing: Iterable[Any] = ()) -> pd.Series:
        """Give a column of codes, each shown as the file most often writes it."""
        self.refuse_errors(name, missing)
        key = self.key_for_codes(name)
        shown = self.spellings(name, key)
        # Ordered by key, so that the letter case of a label cannot change the model.
        keys = _mapped(self.text(name, missing), key)
        return keys.astype("category").cat.rename_categories(shown)

    def spellings(self, name: str, key: Key | None = None) -> dict[str, str]:
        """Give each key's commonest spelling in a column, with numbers in one form."""
        counts = self.text(name).value_counts().sort_index()
        counts = counts.sort_values(ascending=False, kind="stable")
        written = [" ".join(label.split()) for label in counts.index]
        key = key or label_key
        return {
            key(w): key(w) if numerals.is_plain_number(w) else w
            for w in reversed(written)
        }

    def ids(self, name: str) -> pd.Series:
        """Give each row's ID as text. IDs that have lost digits are refused."""
        self.refuse_errors(name)
        text = self.required(name)
        if (row := first_rounded(text)) is not None:
            raise self.error(
                row,
                name,
                f"the ID {text[row]!r} has lost digits by being taken for a number, so "
                "different patients may share it; export the file again, with this "
                "column as text",
            )
        return text

    def groups(self, name: str) -> Integers:
        """Number the distinct IDs of a column, in order of first appearance."""
        return pd.factorize(_mapped(self.ids(name), self.key_for_codes(name)))[0]

    def subgroups(self, name: str, missing: Iterable[Any] = ()) -> NDArray[Any]:
        """Give each row's level, to report by. A missing value is a level of its own.

        A column with over 50 levels is refused.
        """
        levels = self.categories(name, missing)
        if (count := len(levels.cat.categories)) > MAX_SUBGROUPS:
            raise InputError(
                f"{self.source}, column {self.find(name)!r} has {count:,} values, and "
                f"the limit for subgroups is {MAX_SUBGROUPS}: report by a column of "
                "bands, such as decades"
            )
        return levels.astype("str").fillna(NO_LEVEL).to_numpy(object)

    def numerals_in(self, name: str) -> Numerals:
        """Give what a column's cells mean as numbers, under either decimal mark."""
        if (header := self.find(name)) not in self._numerals:
            self._read_numerals([header])
        return self._numerals[header]

    def stores_numbers(self, name: str) -> bool:
        """Say whether the format itself holds the column as finite numbers and
        blanks.
        """
        column = self.cells[self.find(name)]
        return column.dtype.kind in "fiu" and not np.isinf(column).any()

    def numbers(
        self, name: str, missing: Sequence[Any] = (), advice: str = ""
    ) -> pd.Series:
        """Give a column as floats, with NaN for a blank. Other text is refused."""
        column = self.cells[self.find(name)]
        if self.stores_numbers(name) and not missing:
            return column.astype(float)
        text = self.text(name, missing)
        values = np.full(len(text), np.nan)
        unread = text.notna().to_numpy(copy=True)
        if column.dtype != "str":
            # A spreadsheet's own numbers have no separators to guess at.
            typed = unread & np.array(
                [numerals.is_number(cell) for cell in column], dtype=bool
            )
            values[typed] = column[typed].to_numpy(object)
            unread &= ~typed
        try:
            values[unread] = (
                self.numerals_in(name).take(unread).values(lambda: self.decimal_mark)
            )
        except NumeralError as error:
            row = text.index[unread][error.place]
            raise self.error(
                row, name, f"{text[row]!r} {error.cause}{advice}"
            ) from error
        codes = [
            float(key)
            for key in map(label_key, missing)
            if numerals.is_plain_number(key)
        ]
        return pd.Series(np.where(np.isin(values, codes), np.nan, values), text.index)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The one decimal mark that the file's unambiguous numbers use, if there is
        one.
        """
        columns = [
            column
            for _, column in self.cells.head(1000).items()
            if column.dtype == "str"
        ]
        marks = Numerals.of(_stacked(columns).str.strip()).marks if columns else set()
        if not marks and self.delimiter != ";":
            return None
        return numerals.only_mark(marks)

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        headers = defaultdict(list)
        for header in self.cells.columns:
            headers[folded(header)].append(header)
        return dict(headers)

    def _read_texts(self, headers: Sequence[str]) -> None:
        text = _stacked(
            [numerals.column_as_text(self.cells[h]) for h in headers]
        ).str.strip()
        if text.str.startswith("'").any():
            text = text.str.replace(WITH_APOSTROPHE, r"\1", regex=True).str.strip()
        has_plus = (
            text.str.fullmatch(_PLUS).to_numpy().reshape(len(headers), -1).any(axis=1)
        )
        has_dash = [
            "-" in map(label_key, self.known_labels.get(header, ()))
            for header in headers
        ]
        is_result = text.isin(DASHES) & np.repeat(has_plus | has_dash, len(self.cells))
        text = text.mask(text.str.lower().isin(MISSING) & ~is_result)
        for header, cells in self._slices(headers):
            self._texts[header] = pd.Series(
                text.array[cells], self.cells.index, copy=False
            )

    def _read_numerals(self, headers: Sequence[str]) -> None:
        read = Numerals.of(_stacked([self.text(header) for header in headers]))
        self._numerals.update(
            {h: read.take(cells) for h, cells in self._slices(headers)}
        )

    def _slices(self, headers: Sequence[str]) -> Iterator[tuple[str, slice]]:
        n = len(self.cells)
        return ((header, slice(k * n, (k + 1) * n)) for k, header in enumerate(headers))


def _stacked(columns: Sequence[pd.Series]) -> pd.Series:
    """Join columns in one piece, since Arrow compiles a pattern anew for each piece."""
    return pd.Series(
        pa.concat_arrays([_arrow(column) for column in columns]), dtype="str"
    )


def _arrow(column: pd.Series) -> pa.Array:
    array = pa.array(column.array, pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _mapped(text: pd.Series, key: Key) -> pd.Series:
    return text.map({label: key(label) for label in text.dropna().unique()}).astype(
        "str"
    )
