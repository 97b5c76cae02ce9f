"""Table A1: a cohort's features by outcome."""

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, mannwhitneyu

from deferlab import checks
from deferlab.data.dataset import Dataset
from deferlab.report.tables import with_cohort
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import (
    cohort_title,
    count_and_share,
    median_and_quartiles,
    number,
)
from deferlab.selective.levels import SMALLEST_SHOWN, levels_to_hide

_HIDDEN = "(levels not shown)"


def characteristics(dataset: Dataset) -> pd.DataFrame:
    """Describe each number as median (Q1, Q3), and each category as count (% of those
    recorded).

    Levels that are too small to show are counted together, and their column gets no
    test.
    """
    label = dataset.label
    patient = checks.groups(dataset.groups, len(label))
    subsets = {"negative": label == 0, "positive": label == 1, "total": label >= 0}
    rows = [
        {"feature": "N"} | {name: str(rows.sum()) for name, rows in subsets.items()}
    ]
    for name, column in dataset.features.items():
        parts = {
            subset: column[members].dropna() for subset, members in subsets.items()
        }
        head = {"feature": name, "missing": column.isna().sum(), "p": _p_value(parts)}
        if column.dtype != "category":
            rows.append(
                head
                | {subset: median_and_quartiles(part) for subset, part in parts.items()}
            )
            continue
        hidden = levels_to_hide(column.dropna(), patient[column.notna()])
        shown = {
            level: [level] for level in column.cat.categories if level not in hidden
        }
        if hidden:
            # With the totals, the p-value would give the hidden counts back.
            head["p"] = np.nan
            shown[_HIDDEN] = hidden
        rows.append(head)
        for level, members in shown.items():
            shares = {
                subset: count_and_share(part.isin(members))
                for subset, part in parts.items()
            }
            rows.append({"feature": name, "level": level} | shares)
    table = pd.DataFrame(rows, columns=["feature", "level", *subsets, "missing", "p"])
    return table.astype({"missing": "Int64"})


def _p_value(parts: dict[str, pd.Series]) -> float:
    """Mann-Whitney for numbers; for categories, chi-squared (with Yates's correction if
    2 x 2).
    """
    negative = parts["negative"]
    positive = parts["positive"]
    if negative.empty or positive.empty or parts["total"].nunique() < 2:
        return np.nan
    if negative.dtype != "category":
        return float(mannwhitneyu(negative, positive).pvalue)
    counts = pd.concat([negative.value_counts(), positive.value_counts()], axis=1)
    return float(chi2_contingency(counts[counts.sum(axis=1) > 0]).pvalue)


def characteristics_table(characteristics: pd.DataFrame) -> NumbersAndText:
    """Typeset Table A1, with a block for each cohort."""
    parts = []
    for title, cohort in characteristics.groupby("title", sort=False):
        lines: list[list[Cell]] = []
        for row in cohort.itertuples():
            name = (
                row.feature
                if pd.isna(row.level)
                else 2 * "\N{NO-BREAK SPACE}" + str(row.level)
            )
            counts = row.negative, row.positive, row.total, row.missing
            values = ["" if pd.isna(value) else str(value) for value in counts]
            lines.append(
                [name, *values, "< 0.001" if row.p < 0.001 else number(row.p, 3)]
            )
        header = [cohort_title(title), "Negative", "Positive", "Total", "Missing", "p"]
        parts.append(Part(header, lines))
    note = (
        "Numbers are median (Q1, Q3), compared by the Mann-Whitney test. Categories "
        "are count (share of those recorded), compared by the chi-squared test."
    )
    if (characteristics["level"] == _HIDDEN).any():
        note += (
            f" A level with fewer than {SMALLEST_SHOWN} patients is not shown, and "
            "neither is the next smallest where subtraction would reveal it."
        )
    return with_cohort(characteristics), Typeset(
        "Baseline characteristics", parts, note
    )
