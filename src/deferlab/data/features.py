"""A table's columns as numbers and categories, with what a modeller should be told about them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from deferlab.errors import InputError, listing
from deferlab.files.table import Table, folded

# A single feature that ranks the outcome this well was probably recorded after it.
LEAKING_AUROC = 0.98
# What this reader, pandas and readr call a column that has no name.
_UNNAMED = re.compile(r"column 1|Unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_0__")
_ID_NAMES = ("id", "index", "level_0", "row")


def feature(table: Table, name: str, missing: Sequence[Any], is_categorical: bool) -> pd.Series:
    """Floats or categories. Numbers with stray text among them are an error, not categories."""
    text = table.text(name, missing)
    if not is_categorical:
        filled = text.notna().to_numpy()
        numeric = filled & table.numerals_in(name).is_numeral
        words = filled & ~numeric
        if numeric.sum() >= words.sum() or text[numeric].nunique() > text[words].nunique():
            advice = "list the code under `missing` or the column under `categorical`"
            return table.numbers(name, missing, f"; correct it, or {advice}")
        if text.nunique() > max(20, filled.sum() / 2):
            raise InputError(
                f"{table.source}, column {name!r}: its {text.nunique()} different values look like "
                "IDs, dates or free text; list it under `id`, `drop` or `categorical`"
            )
    return table.categories(name, missing)


def is_row_number(table: Table, name: str) -> bool:
    """Whether this is the index that pandas or R writes beside a table."""
    # R calls the column X when it reads such a file again, and pandas writes `index` for Stata.
    is_renamed = name in ("X", "index") and name == table.cells.columns[0]
    if not (is_renamed or _UNNAMED.fullmatch(name)):
        return False
    text = table.text(name)
    is_whole = bool(text.str.fullmatch("[0-9]+").all())
    if is_renamed:
        return is_whole and text.is_unique
    return is_whole or (text.is_unique and not table.numerals_in(name).is_numeral.any())


def encoded_width(features: pd.DataFrame) -> int:
    return sum(len(t.categories) if t == "category" else 1 for t in features.dtypes)


def feature_warnings(features: pd.DataFrame, label: pd.Series) -> list[str]:
    numbers = features.select_dtypes(float)
    values = numbers.to_numpy()
    is_counter = (np.diff(values, axis=0) > 0).all(axis=0) & (values % 1 == 0).all(axis=0)
    warnings = [
        f"{name} looks like an ID; list it under `id` or `drop`."
        for name, counts in zip(numbers, is_counter, strict=True)
        if counts or (folded(name) in _ID_NAMES and numbers[name].is_unique)
    ]
    warnings += [
        f"{name} holds only {column.cat.categories[0]!r} and missing values, so filling those in "
        "makes it constant. If a blank means no, write that out."
        for name, column in features.select_dtypes("category").items()
        if len(column.cat.categories) == 1 and column.hasnans
    ]
    warnings += [
        f"{name} holds {listing(alike)}, which count as different categories."
        for name, column in features.select_dtypes("category").items()
        if (alike := _look_alikes(column.cat.categories))
    ]
    aurocs = pd.concat([_aurocs(features, label == k) for k in label.unique()], axis=1).max(axis=1)
    return warnings + [
        f"{name} alone all but determines the outcome (AUROC {auroc:.3f}). "
        "If it was not known at the time of prediction, list it under `drop`."
        for name, auroc in aurocs[aurocs >= LEAKING_AUROC].items()
    ]


def _look_alikes(levels: pd.Index) -> list[str]:
    """Labels that differ only in their letters' width, or in a closing full stop."""
    plain = levels.astype(str).str.normalize("NFKC").str.casefold().str.rstrip(".")
    return levels[plain.duplicated(keep=False)].tolist()


def _aurocs(features: pd.DataFrame, is_member: pd.Series) -> pd.Series:
    """Each feature's best of ranking by its value, either way round, and by its being missing."""
    numbers, member = features.select_dtypes(float), is_member.to_numpy()
    values, rates = numbers.to_numpy(), {}
    for name, column in features.select_dtypes("category").items():
        codes = column.cat.codes.to_numpy(np.int64) + 1
        sizes, members = np.bincount(codes)[codes], np.bincount(codes, member)[codes]
        # A small category takes the overall rate, or it would predict itself.
        rates[name] = np.where(sizes >= 5, members / sizes, member.mean())
    filled = np.where(np.isnan(values), np.nanmedian(values, axis=0) if values.size else 0, values)
    scores = np.column_stack([filled, np.isnan(values), *rates.values()])
    mean_rank = pd.DataFrame(scores, columns=[*numbers, *numbers, *rates]).rank()[member].mean()
    auroc = (mean_rank - (member.sum() + 1) / 2) / max((~member).sum(), 1)
    return 0.5 + (auroc - 0.5).abs().groupby(level=0).max().reindex(features.columns)
