"""A table's columns as numbers and categories, with what a modeller should be told about them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from deferlab.errors import InputError
from deferlab.files import numerals
from deferlab.files.table import Table, folded

# A single feature that ranks the outcome this well was probably recorded after it.
LEAKING_AUROC = 0.98


def feature(table: Table, name: str, missing: Iterable[Any], is_categorical: bool) -> pd.Series:
    """Floats or categories. Numbers with stray text among them are an error, not categories."""
    if not is_categorical:
        text = table.text(name, missing).dropna()
        numeric = numerals.look_numeric(text)
        if 2 * numeric.sum() >= len(text) or text[numeric].nunique() > text[~numeric].nunique():
            advice = (
                "; correct it, or list the code under `missing` or the column under `categorical`"
            )
            return table.numbers(name, missing, advice)
        if text.nunique() > max(20, len(text) / 2):
            raise InputError(
                f"{table.source}, column {name!r}: its {text.nunique()} different values look like "
                "IDs, dates or free text; list it under `id`, `drop` or `categorical`"
            )
    # Ordered by key, so that the letter case of a label cannot change the model.
    return table.keys(name, missing).astype("category").cat.rename_categories(table.spellings(name))


def encoded_width(features: pd.DataFrame) -> int:
    return sum(c.nunique() if c.dtype == "category" else 1 for _, c in features.items())


def leak_warnings(features: pd.DataFrame, label: pd.Series) -> list[str]:
    warnings = []
    for name, column in features.items():
        auroc = max(_auroc(column, label == k) for k in label.unique())
        if auroc >= LEAKING_AUROC:
            warnings.append(
                f"{name} alone all but determines the outcome (AUROC {auroc:.3f}). "
                "If it was not known at the time of prediction, list it under `drop`."
            )
    return warnings


def id_warnings(features: pd.DataFrame) -> list[str]:
    warnings = []
    for name, column in features.select_dtypes(float).items():
        is_counter = column.is_monotonic_increasing and (column % 1 == 0).all()
        if column.is_unique and (is_counter or folded(name) == "id"):
            warnings.append(f"{name} looks like an ID; list it under `id` or `drop`.")
    return warnings


def _auroc(column: pd.Series, is_member: pd.Series) -> float:
    """The best of ranking by the value, in either direction, and by its being missing."""
    if column.dtype == "category":
        codes = column.cat.codes
        # A small category takes the overall rate, or it would predict itself.
        by_category = is_member.groupby(codes)
        score = by_category.transform("mean").where(by_category.transform("size") >= 5)
        scores = [score.fillna(is_member.mean())]
    else:
        scores = [column.fillna(column.median()), column.isna()]
    n_in, n_out = is_member.sum(), (~is_member).sum()
    aurocs = [(s.rank()[is_member].mean() - (n_in + 1) / 2) / max(n_out, 1) for s in scores]
    return float(0.5 + np.abs(np.array(aurocs) - 0.5).max())
