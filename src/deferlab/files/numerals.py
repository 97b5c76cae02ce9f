"""Numbers as people write them: decimal commas, grouped thousands and percentages."""

import math
import re
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

_GAPS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"


def _numeral(decimal: str, grouping: str) -> str:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping}{_GAPS}][0-9]{{3}})+)"
    return rf"[-+]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"


_WITH_POINT, _WITH_COMMA = _numeral(".", ","), _numeral(",", ".")


class NumeralError(ValueError):
    def __init__(self, row: Any, cause: str) -> None:
        self.row, self.cause = row, cause


def is_number(cell: Any) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool) and math.isfinite(cell)


def as_text(cell: Any) -> str:
    """A spreadsheet holds the ID 7 as 7.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def column_as_text(column: pd.Series) -> pd.Series:
    if column.dtype == "str":
        return column
    return column.astype(object).map(as_text, na_action="ignore").astype("str")


def canonical(label: str) -> str:
    """
    >>> [canonical(label) for label in ("1.0", "1,50", "+2", "007", "stable")]
    ['1', '1.5', '2', '007', 'stable']
    """
    if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,14})([.,][0-9]+)?", label):
        return as_text(float(label.replace(",", ".")))
    return label


def look_numeric(text: pd.Series) -> pd.Series:
    return _bare(text).str.fullmatch(f"{_WITH_POINT}|{_WITH_COMMA}")


def decimal_marks(text: pd.Series) -> set[str]:
    """The marks of those cells that can be read in only one way."""
    bare = _bare(text)
    return _marks(bare.str.fullmatch(_WITH_POINT), bare.str.fullmatch(_WITH_COMMA))


def parse(text: pd.Series, file_mark: Callable[[], str | None]) -> pd.Series:
    """Floats. `1,234` follows its column's decimal mark, or else the file's, and is never guessed.

    >>> parse(pd.Series(["0,5", "1,234", None]), lambda: None).tolist()
    [0.5, 1.234, nan]
    """
    bare = _bare(text)
    point, comma = bare.str.fullmatch(_WITH_POINT), bare.str.fullmatch(_WITH_COMMA)
    _refuse(text.notna() & ~point & ~comma, "is not a number")

    ambiguous = point & comma & bare.str.contains("[.,]")
    if ambiguous.any():
        marks = _marks(point, comma)
        mark = file_mark() if not marks else marks.pop() if len(marks) == 1 else "unknown"
        if mark not in (".", ","):
            # With no sign of another convention, 1.234 is what it looks like.
            doubtful = ambiguous & (bare.str.contains(",") | (mark is not None))
            _refuse(doubtful, "may be a decimal or thousands; save it without grouping, as 1234.0")
        point &= ~ambiguous | (mark != ",")

    plain = bare.str.replace(f"[,{_GAPS}]", "", regex=True)
    if (~point & comma).any():
        swapped = bare.str.replace(f"[.{_GAPS}]", "", regex=True).str.replace(",", ".")
        plain = plain.where(point, swapped)
    percent = text.str.endswith("%")
    # Shifting the exponent reads 13% as exactly the float 0.13, which dividing does not.
    _refuse(percent & plain.str.contains("[eE]"), "is not a number")
    values = plain.mask(percent, plain + "e-2").astype(float)
    _refuse(np.isinf(values), "is too large")
    if percent.any():
        _refuse(~percent & (values.abs() > 1), "has no % sign, unlike others in its column")
    return values


def _bare(text: pd.Series) -> pd.Series:
    return text.str.replace("\N{MINUS SIGN}", "-").str.removesuffix("%").str.strip()


def _marks(point: pd.Series, comma: pd.Series) -> set[str]:
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _refuse(rows: pd.Series, cause: str) -> None:
    if rows.any():
        raise NumeralError(rows.idxmax(), cause)
