"""A user's table, whose cells are interpreted only when a column is asked for."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.errors import InputError, listing, suggestion
from deferlab.files import numerals

MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "?", ".", "-", "\N{EM DASH}")


def folded(text: object) -> str:
    """Text as it is compared: without case, stray spaces or differences of Unicode form."""
    return " ".join(unicodedata.normalize("NFC", str(text)).casefold().split())


@dataclass(frozen=True)
class Table:
    """`cells` is as the file has it: its columns are the header, and its index the row numbers."""

    source: str
    cells: pd.DataFrame
    delimiter: str = ","
    notes: tuple[str, ...] = ()

    def find(self, name: str) -> str:
        """The header that `name` means. An exact match settles headers that differ only in case."""
        headers = list(self.cells.columns)
        matches = [h for h in headers if h == name] or [
            h for h in headers if folded(h) == folded(name)
        ]
        if not matches:
            raise InputError(
                f"{self.source} has no column {name!r}{suggestion(name, headers)}; "
                f"its columns are {listing(headers)}"
            )
        if len(matches) > 1:
            raise InputError(f"{self.source} has {len(matches)} columns named {name!r}: rename one")
        return matches[0]

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.cells.columns)

    def error(self, row: Any, name: str, cause: str) -> InputError:
        return InputError(f"{self.source}, row {row}, column {self.find(name)!r}: {cause}")

    def text(self, name: str, missing: Iterable[Any] = ()) -> pd.Series:
        """Stripped text, with NaN for a missing value. `missing` adds codes to the usual ones."""
        text = numerals.column_as_text(self.cells[self.find(name)]).str.strip()
        text = text.mask(text.str.lower().isin(MISSING))
        if codes := {self.key(code) for code in missing}:
            text = text.mask(self._keys(text).isin(codes))
        return text

    def required(self, name: str, missing: Iterable[Any] = ()) -> pd.Series:
        text = self.text(name, missing)
        self.refuse_missing(text, name)
        return text

    def refuse_missing(self, values: pd.Series, name: str) -> None:
        if (blank := values.isna()).any():
            count = f" (as in {blank.sum() - 1} more rows)" if blank.sum() > 1 else ""
            raise self.error(
                blank.idxmax(), name, f"the value is missing{count}; fill or remove it"
            )

    def keys(self, name: str, missing: Iterable[Any] = ()) -> pd.Series:
        """Labels as they are compared, so that `Yes` is `yes` and `1.0` is `1`."""
        return self._keys(self.text(name, missing))

    def spellings(self, name: str) -> dict[str, str]:
        """How to show each key: as the file most often writes it, with numbers in one form."""
        written = self.text(name).str.replace(r"\s+", " ", regex=True).value_counts().index
        return {self.key(label): numerals.canonical(label) for label in reversed(written)}

    @staticmethod
    def key(label: Any) -> str:
        return numerals.canonical(folded(numerals.as_text(label)))

    def groups(self, name: str) -> NDArray[np.int64]:
        """A number for each distinct label, in order of first appearance."""
        self.required(name)
        return pd.factorize(self.keys(name))[0]

    def numbers(self, name: str, missing: Iterable[Any] = (), advice: str = "") -> pd.Series:
        """Floats, with NaN for a missing value. Any other cell is an error."""
        column = self.cells[self.find(name)]
        if column.dtype.kind in "fiu" and not missing and not np.isinf(column).any():
            return column.astype(float)
        text = self.text(name, missing)
        # A spreadsheet's own numbers have no separators to guess at.
        typed = column.map(numerals.is_number) & text.notna() if column.dtype != "str" else None
        try:
            values = numerals.parse(
                text if typed is None else text.mask(typed), lambda: self.decimal_mark
            )
        except numerals.NumeralError as error:
            cause = f"{text[error.row]!r} {error.cause}{advice}"
            raise self.error(error.row, name, cause) from error
        return values if typed is None else values.fillna(column[typed].astype(float))

    @cached_property
    def decimal_mark(self) -> str | None:
        """The one decimal mark that the file's unambiguous numbers use, if there is one."""
        columns = (column for _, column in self.cells.head(1000).items() if column.dtype == "str")
        marks = set().union(*(numerals.decimal_marks(column.str.strip()) for column in columns))
        if not marks and self.delimiter != ";":
            return None
        return marks.pop() if len(marks) == 1 else "unknown"

    def _keys(self, text: pd.Series) -> pd.Series:
        return text.map({value: self.key(value) for value in text.dropna().unique()}).astype("str")
