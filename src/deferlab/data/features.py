"""A table's columns as numbers and categories, with what a modeller should be told
about them.
"""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from deferlab.errors import InputError, listing
from deferlab.files.keys import label_key
from deferlab.files.numerals import is_plain_number
from deferlab.files.table import Table

# What this reader, pandas and readr call a column that has no name.
_UNNAMED = re.compile(r"column 1|Unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_0__")
# The level of the rows in which a box is not ticked.
BLANK = "(blank)"
_MOST_SPELLINGS = 10


def as_tick_box(table: Table, name: str, missing: Sequence[Any]) -> pd.Series | None:
    """Read a column of one word, or 1, and blanks as two levels.

    Give None for any other.
    """
    text = table.text(name, missing)
    spellings = text.dropna().unique()
    # One filled cell is more likely a measurement that was made once.
    if not text.hasnans or text.count() < 2 or len(spellings) > _MOST_SPELLINGS:
        return None
    if len(keys := set(map(label_key, spellings))) > 1:
        return None
    if is_plain_number(key := keys.pop()) and key != "1":
        return None
    return table.categories(name, missing).cat.add_categories(BLANK).fillna(BLANK)


def is_tick_box(levels: Sequence[str]) -> bool:
    """Say whether these are the levels of a column that `as_tick_box` read."""
    return len(levels) == 2 and BLANK in levels


def feature(
    table: Table, name: str, missing: Sequence[Any], is_categorical: bool
) -> pd.Series:
    """Read a column as floats or as categories.

    Numbers with stray text among them are refused, and so is text that looks like IDs.
    """
    text = table.text(name, missing)
    if not is_categorical:
        filled = text.notna().to_numpy()
        numeric = filled & table.numerals_in(name).is_numeral
        words = filled & ~numeric
        if (
            numeric.sum() >= words.sum()
            or text[numeric].nunique() > text[words].nunique()
        ):
            advice = "list the code under `missing` or the column under `categorical`"
            return table.numbers(name, missing, f"; correct it, or {advice}")
        if text.nunique() > max(20, filled.sum() / 2):
            raise InputError(
                f"{table.source}, column {name!r}: its {text.nunique()} different "
                "values look like IDs, dates or free text; list it under `id`, `drop` "
                "or `categorical`"
            )
    return table.categories(name, missing)


def is_row_number(table: Table, name: str) -> bool:
    """Say whether this is the index that pandas or R writes beside a table."""
    # R calls the column X when it reads such a file again, and pandas writes `index`
    # for Stata.
    is_renamed = name in ("X", "index") and name == table.cells.columns[0]
    if not (is_renamed or _UNNAMED.fullmatch(name)):
        return False
    text = table.text(name)
    is_whole = bool(text.str.fullmatch("[0-9]+").all())
    if is_renamed:
        return is_whole and text.is_unique
    return is_whole or (text.is_unique and not table.numerals_in(name).is_numeral.any())


def encoded_width(features: pd.DataFrame) -> int:
    """Count the columns that the features take after one-hot encoding."""
    return sum(len(t.categories) if t == "category" else 1 for t in features.dtypes)


def category_warnings(features: pd.DataFrame) -> list[str]:
    """Name the columns of categories that may not be read as their author meant."""
    categories = features.select_dtypes("category")
    return [
        f"{name} holds {listing(alike)}, which count as different categories."
        for name, column in categories.items()
        if (alike := _look_alikes(column.cat.categories))
    ]


def _look_alikes(levels: pd.Index) -> list[str]:
    """Labels that differ only in their letters' width, or in a closing full stop."""
    plain = levels.astype(str).str.normalize("NFKC").str.casefold().str.rstrip(".")
    return levels[plain.duplicated(keep=False)].tolist()
