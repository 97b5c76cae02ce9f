"""Numbers as people write them: decimal commas, grouped thousands and percentages."""

import math
import re
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from deferlab.checks import Flags, Floats

_GAPS = (
    " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
    "'\N{RIGHT SINGLE QUOTATION MARK}"
)
# A leading zero, a sixteenth digit or a bare exponent, as in 12E4, makes a code and not
# a number.
_LABEL = re.compile(
    r"[-+]?((0|[1-9][0-9]{0,14})([.,][0-9]+(e[-+][0-9]{1,2})?)?|[.,][0-9]+)",
    re.IGNORECASE,
)


def _numeral(decimal: str, grouping: str) -> str:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping}{_GAPS}][0-9]{{3}})+)"
    return rf"[-+]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"


_WITH_POINT = _numeral(".", ",")
_WITH_COMMA = _numeral(",", ".")


class NumeralError(ValueError):
    """A cell that cannot be read as a number, by its place in its column."""

    def __init__(self, place: int, cause: str) -> None:
        self.place = place
        self.cause = cause


class Numerals(NamedTuple):
    """What each cell means under either decimal mark.

    NaN where it cannot be read that way.
    """

    with_point: Floats
    with_comma: Floats
    is_percent: Flags
    has_comma: Flags
    ends_in_zero: Flags

    @classmethod
    def of(cls, text: pd.Series) -> Self:
        """Read a column of text under either decimal mark."""
        is_percent = text.str.endswith("%")
        bare = text.str.replace("\N{MINUS SIGN}", "-").str.removesuffix("%").str.strip()
        bare = bare.mask(is_percent & bare.str.contains("[eE]"))

        def reading(pattern: str, grouping: str) -> Floats:
            digits = bare.where(bare.str.fullmatch(pattern))
            digits = digits.str.replace(f"[{grouping}{_GAPS}]", "", regex=True)
            digits = digits.str.replace(",", ".")
            # Shifting the exponent reads 13% as exactly the float 0.13, which dividing
            # does not.
            digits = (
                digits.mask(is_percent, digits + "e-2") if is_percent.any() else digits
            )
            return digits.astype("float64[pyarrow]").to_numpy(
                float, copy=True, na_value=np.nan
            )

        return cls(
            with_point=reading(_WITH_POINT, ","),
            with_comma=reading(_WITH_COMMA, "."),
            is_percent=is_percent.to_numpy(),
            has_comma=bare.str.contains(",", regex=False).to_numpy(),
            ends_in_zero=bare.str.endswith("0").to_numpy(),
        )

    @property
    def is_numeral(self) -> Flags:
        """Which cells are numbers under some decimal mark."""
        return ~np.isnan(self.with_point) | ~np.isnan(self.with_comma)

    @property
    def marks(self) -> set[str]:
        """The decimal marks of those cells that can be read in only one way."""
        point = ~np.isnan(self.with_point)
        comma = ~np.isnan(self.with_comma)
        return {
            mark
            for mark, only in ((".", point & ~comma), (",", comma & ~point))
            if only.any()
        }

    def take(self, cells: slice | Flags) -> Self:
        """Keep some of the cells."""
        arrays: list[Any] = [array[cells] for array in self]
        return type(self)(*arrays)

    def values(self, file_mark: Callable[[], str | None]) -> Floats:
        """Give the numbers. A cell that is none, or that could be two, is refused.

        `1,234` follows its column's decimal mark, or else the file's.

        >>> Numerals.of(pd.Series(["0,5", "1,234"])).values(lambda: None).tolist()
        [0.5, 1.234]
        """
        _refuse(~self.is_numeral, "is not a number")
        values = np.where(np.isnan(self.with_point), self.with_comma, self.with_point)
        ambiguous = ~np.isnan(self.with_comma) & (values != self.with_comma)
        if ambiguous.any():
            marks = self.marks
            mark = only_mark(marks) if marks else file_mark()
            if mark == ",":
                values[ambiguous] = self.with_comma[ambiguous]
            elif mark != ".":
                cause = (
                    "may be a decimal or thousands; save it without grouping, as 1234.0"
                )
                _refuse(ambiguous if mark else self._unlike_decimals(ambiguous), cause)
        _refuse(np.isinf(values), "is too large")
        if self.is_percent.any():
            unmarked = ~self.is_percent & (np.abs(values) > 1)
            _refuse(unmarked, "has no % sign, unlike others in its column")
        return values

    def _unlike_decimals(self, ambiguous: Flags) -> Flags:
        """Mark the cells such as 1.234 that the rest of the column makes doubtful."""
        whole = self.with_point[~ambiguous]
        others = self.with_point[ambiguous]
        # A program that pads 250 to 250.000 would have padded 950 too.
        is_padded = self.ends_in_zero & (whole > 0).any()
        # Grouping leaves the numbers below 1000 whole, and they then look like the
        # largest.
        whole_are_largest = (whole >= 100).any() and whole.max() > others.max()
        return ambiguous & (self.has_comma | is_padded | whole_are_largest)


def only_mark(marks: set[str]) -> str:
    """Give the one decimal mark that was seen, or else `unknown`."""
    return next(iter(marks)) if len(marks) == 1 else "unknown"


def is_number(cell: Any) -> bool:
    """Say whether a typed cell holds a finite number."""
    return isinstance(cell, Real) and not isinstance(cell, bool) and math.isfinite(cell)


def as_text(cell: Any) -> str:
    """Give a cell as text, without the `.0` that a spreadsheet adds to the ID 7."""
    return (
        str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    )


def column_as_text(column: pd.Series) -> pd.Series:
    """Give each cell as text, and keep the blanks."""
    if column.dtype == "str":
        return column
    cells = zip(column, column.isna(), strict=True)
    texts = [None if blank else as_text(cell) for cell, blank in cells]
    return pd.Series(texts, column.index, "str", column.name)


def is_plain_number(label: str) -> bool:
    """Say whether a label is a number, and not a code such as 007 or 12E4."""
    return _LABEL.fullmatch(label) is not None


def canonical(label: str) -> str:
    """Write a label that is a number in one form, and leave any other as it is.

    >>> [canonical(label) for label in ("1.0", "1,50", "+2", ".00", "007", "stable")]
    ['1', '1.5', '2', '0', '007', 'stable']
    """
    return as_text(float(label.replace(",", "."))) if is_plain_number(label) else label


def _refuse(cells: Flags, cause: str) -> None:
    if cells.any():
        raise NumeralError(int(cells.argmax()), cause)
