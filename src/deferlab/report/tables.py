"""The table of risk areas. Its inputs have a `title` column with each cohort's name."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import (
    as_text,
    cohort_title,
    marked,
    marks_key,
    method_labels,
    number,
)
from deferlab.selective.bootstrap import FEWEST_GROUPS, p_as_text
from deferlab.selective.methods import PROPOSED
from deferlab.selective.minority import SMALLEST_MINORITY

_METRICS = ("ccaugrc_positive", "ccaugrc_negative", "augrc")
_HEADER = [
    "Method",
    "Positive ccAUGRC",
    "Negative ccAUGRC",
    "Disparity",
    "Global AUGRC",
]
OVERALL = {"augrc": "AUGRC", "aurc": "AURC", "eaurc": "e-AURC"}
_TITLES = {
    "sweep": "Risk areas over the swept rates",
    "common": "Risk areas over a common support",
}
_COVERAGE = (
    "Coverage is the lowest share of the class that the area reaches: a method that "
    "seldom defers a class gets a small area however wrong it is, which the full "
    "support (every rate from 0 to 1) corrects."
)

# One method's rows of one cohort, by support and metric.
Lookup = dict[tuple[str, str], dict[str, Any]]


def areas_table(
    areas: pd.DataFrame,
    support: str = "sweep",
    point: str = "full_sample",
    added: Mapping[str, str] = {},
    reference: str = PROPOSED,
) -> NumbersAndText:
    """Typeset the paper's columns, and then the p-values and what a support can hide.

    `point` is the config's `point_estimate`, and `added` labels any methods but the
    paper's.
    """
    point = "estimate" if point == "full_sample" else point
    areas = areas.assign(
        bootstrap_mean=areas["bootstrap_mean"].fillna(areas["estimate"])
    )

    def paper(rows: Lookup) -> list[Cell]:
        positive, negative, overall = (
            marked(rows[support, m], point) for m in _METRICS
        )
        gap = rows[support, _METRICS[0]][point] - rows[support, _METRICS[1]][point]
        return [positive, negative, number(abs(gap)), overall]

    def beside(rows: Lookup) -> list[Cell]:
        cells: list[Cell] = []
        for metric in _METRICS[:2]:
            row = rows[support, metric]
            raw = p_as_text(row["p"], row["resamples"])
            cells += [
                raw,
                number(row["lowest_coverage"], 2),
                marked(rows["full", metric], point),
            ]
        return cells

    extra = [
        f"{c}: {name}"
        for c in ("Pos.", "Neg.")
        for name in ("p", "coverage", "full support")
    ]
    labels = method_labels(added)
    parts = [
        _by_cohort(areas, labels, header=_HEADER, cells=paper)._replace(wraps=False),
        _by_cohort(areas, labels, header=["Method", *extra], cells=beside)._replace(
            is_printed=False, note=_COVERAGE
        ),
    ]
    values = "full-sample values" if point == "estimate" else "bootstrap means"
    key = (
        f"Lower is safer. These are {values}, and the reference is "
        f"{as_text(labels[reference])}. " + marks_key(areas["resamples"].max())
    )
    note = ""
    if ((areas["resamples"] == 0) & (areas["skipped"] == 0)).any():
        note += (
            f" A cohort of fewer than {FEWEST_GROUPS} groups has no intervals or "
            "p-values."
        )
    if _has_untested(areas, _METRICS):
        note += (
            f" A cohort with fewer than {SMALLEST_MINORITY} patients in a class has no "
            "p-values."
        )
    if skipped := areas.groupby("title")["skipped"].first().sum():
        note += f" Resamples skipped for lacking a class: {skipped}."
    return _areas_csv(areas, support, point), Typeset(
        _TITLES[support], parts, note=note.strip(), key=key
    )


def metrics_table(
    areas: pd.DataFrame,
    labels: Mapping[str, Cell],
    metrics: Mapping[str, str],
    reference: str,
    decimals: int = 4,
) -> Typeset:
    """Typeset a line for each method under each `title`, with these metrics."""
    lines: list[list[Cell]] = []
    for title, block in areas[areas["support"] == "full"].groupby("title", sort=False):
        lines += [[title]] if title else []
        for method, rows in block.groupby("method", sort=False):
            found = rows.set_index("metric").to_dict("index")
            cells = (marked(found[metric], decimals=decimals) for metric in metrics)
            lines.append([labels.get(method, method), *cells])
    key = f"Lower is better, and the reference is {reference}. "
    key += marks_key(areas["resamples"].max())
    note = ""
    if _has_untested(areas, metrics):
        note = (
            f"No marks are given where fewer than {SMALLEST_MINORITY} patients have a "
            "wrong answer, or a right one, or are in the smaller of two classes."
        )
    parts = [Part(["Method", *metrics.values()], lines)]
    return Typeset("", parts, note=note, key=key)


def _has_untested(areas: pd.DataFrame, metrics: Collection[str]) -> bool:
    """Say whether, in any of these metrics, methods were resampled but not tested."""
    resampled = areas[areas["metric"].isin(metrics) & (areas["resamples"] > 0)]
    families = resampled.groupby(["title", "metric"])
    return any(
        family["method"].nunique() > 1 and family["p"].isna().all()
        for _, family in families
    )


def added_table(
    areas: pd.DataFrame, added: Mapping[str, str], point: str, reference: str = PROPOSED
) -> NumbersAndText:
    """Typeset the areas of the added methods, as they were tested against the
    reference.
    """
    numbers, typeset = areas_table(
        areas, "sweep", point=point, added=added, reference=reference
    )
    return numbers, typeset._replace(title="Risk areas against the reference")


def _by_cohort(
    areas: pd.DataFrame,
    labels: Mapping[str, Cell],
    header: Sequence[Cell],
    cells: Callable[[Lookup], list[Cell]],
) -> Part:
    lines: list[list[Cell]] = []
    for title, cohort in areas.groupby("title", sort=False):
        lines.append([f"{cohort_title(title)} (τ = {cohort['tau'].iloc[0]:.3g})"])
        for method, rows in cohort.groupby("method", sort=False):
            found = rows.set_index(["support", "metric"]).to_dict("index")
            lines.append([labels[method], *cells(found)])
    return Part(header, lines)


def _areas_csv(areas: pd.DataFrame, support: str, point: str) -> pd.DataFrame:
    keys = ["title", "method", "metric"]
    table = areas[areas["support"] == support]
    by_metric = table.pivot(index=keys[:2], columns="metric", values=point)
    disparity = (
        (by_metric[_METRICS[0]] - by_metric[_METRICS[1]]).abs().rename("disparity")
    )
    full = (
        areas[areas["support"] == "full"].set_index(keys)[point].rename("full_support")
    )
    table = (
        table.assign(reported=table[point])
        .join(disparity, on=keys[:2])
        .join(full, on=keys)
    )
    return with_cohort(table)


def with_cohort(table: pd.DataFrame) -> pd.DataFrame:
    """Put the cohort's name first, in place of the columns `title` and `dataset`."""
    named = table.drop(columns=["title", "dataset"], errors="ignore")
    named.insert(0, "cohort", table["title"])
    return named
