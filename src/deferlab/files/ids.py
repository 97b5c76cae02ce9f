"""Columns of patients' IDs that a spreadsheet has changed, so that two patients share
one.
"""

import pandas as pd

# A spreadsheet, and a float, hold this many digits.
_DIGITS_HELD = 15
_EXPONENT = (
    r"^[1-9](?:[.,](?P<decimals>\d+))?(?P<mark>E\+|e\+|(?<=\d\d)E)(?P<power>\d+)$"
)


def first_rounded(ids: pd.Series) -> int | None:
    """Find the row of the first ID that has lost digits, by being taken for a number.

    >>> first_rounded(pd.Series(["1e+05", "12E4", "2.02700E+11"]))
    2
    """
    is_rounded = (
        _is_cut_to_exponent(ids) | _is_padded_with_zeros(ids) | _has_lost_last_zero(ids)
    )
    return is_rounded.idxmax() if is_rounded.any() else None


def _is_cut_to_exponent(ids: pd.Series) -> pd.Series:
    candidates = ids[ids.str.fullmatch(r"\d([.,]\d+[eE]\+?|[eE]\+)\d+")]
    parts = candidates.str.extract(_EXPONENT)
    power = parts["power"].astype(float)
    is_short = parts["decimals"].fillna("").str.len() < power
    # R writes the ID 100000 as 1e+05, with nothing lost.
    is_cut = (is_short & (parts["mark"] != "e+")) | (power >= _DIGITS_HELD)
    return is_cut.reindex(ids.index, fill_value=False)


def _is_padded_with_zeros(ids: pd.Series) -> pd.Series:
    """Mark long IDs that repeat, if none has a digit of its own beyond those that are
    held.
    """
    long = ids[ids.str.fullmatch(rf"[1-9]\d{{{_DIGITS_HELD},}}")]
    is_padded = long.str.fullmatch(rf"\d{{{_DIGITS_HELD}}}0+").all()
    # A float's own last digits are not zeros, but all are even.
    is_float = len(long) >= 20 and all(
        float(each) == int(each) > 2**53 for each in long.head(100)
    )
    return (long.duplicated() & (is_padded or is_float)).reindex(
        ids.index, fill_value=False
    )


def _has_lost_last_zero(ids: pd.Series) -> pd.Series:
    """Mark the second 1.1 among 1.1 to 1.12, where no ID ends in 0 and no longer one
    repeats.
    """
    dotted = ids[ids.str.fullmatch(r"\d+\.\d+")]
    n_decimals = dotted.str.replace(r"^\d+\.", "", regex=True).str.len()
    is_again = dotted.duplicated()
    is_longest = n_decimals == n_decimals.max()
    is_explained = (
        not dotted.str.endswith("0").any() and not (is_again & is_longest).any()
    )
    return (is_again & is_explained).reindex(ids.index, fill_value=False)


def numbers_from_one(ids: pd.Series) -> bool:
    """Say whether some IDs are just 1 to n, or 0 to n, as the rows of any file may be
    numbered.
    """
    if not ids.str.fullmatch(r"\d{1,9}").all():
        return False
    numbers = ids.astype(int).drop_duplicates()
    return bool(
        numbers.min() <= 1 and numbers.max() - numbers.min() == len(numbers) - 1
    )


def with_lost_zeros(ids: pd.Series, others: pd.Series) -> pd.Series:
    """Mark the IDs that are among `others` with leading zeros, if none of these has
    any.
    """
    padded = others[others.str.fullmatch(r"0\d+")]
    if padded.empty or ids.str.fullmatch(r"0\d+").any():
        return pd.Series(False, ids.index)
    return ids.isin(padded.str.lstrip("0"))
