"""The lead of a report whose `reference` is not the paper's method: it against the
others.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from deferlab.predictions import Predictions
from deferlab.report.page import Section
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import as_text, method_labels, percent, two_decimals
from deferlab.selective.curves import rejection_curves
from deferlab.selective.methods import METHODS, Method

_COLUMNS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "missed_share": "Missed share",
    "false_alarm_share": "False-alarm share",
}
_CLASSES = {"ccaugrc_positive": "positives", "ccaugrc_negative": "negatives"}


def subject_section(
    samples: Mapping[str, Sequence[Predictions]],
    areas: pd.DataFrame,
    *,
    methods: Sequence[Method],
    rate: float,
) -> Section:
    """Set the first method against the others.

    `samples` has groups of data sets under their headings, such as "the 3 cohorts".
    `areas` has the cohorts' risk areas, as tested against the first method.
    """
    subject = methods[0].name
    labels = method_labels(
        {
            method.name: method.label or method.name
            for method in methods
            if method.name not in METHODS
        }
    )
    name = as_text(labels[subject])
    lines: list[list[Cell]] = []
    paragraphs = []
    for heading, datasets in samples.items():
        means = _mean_measures(datasets, methods, rate)
        lines.append([f"In {heading}"])
        for method, row in means.iterrows():
            lines.append([labels[method], *map(two_decimals, row)])
        paragraphs.append(
            f"With {percent(rate)} deferred in {heading}, {name} "
            f"{_standing(means, subject)}."
        )
    if len(areas):
        paragraphs.append(_tests(areas, subject, name))
    note = (
        "Values are means over the data sets. Sensitivity and specificity are among "
        "the patients who are kept. The last two columns are shares of all positives "
        "and of all negatives."
    )
    table = Typeset("", [Part(["Method", *_COLUMNS.values()], lines)], note)
    return Section(f"{name} against the other methods", paragraphs, table.html())


def _mean_measures(
    datasets: Sequence[Predictions], methods: Sequence[Method], rate: float
) -> pd.DataFrame:
    tables = []
    for pooled in datasets:
        curves = rejection_curves(pooled, rates=[rate], methods=methods)
        curves["missed_share"] = curves["fn"] / (pooled.y == 1).sum()
        curves["false_alarm_share"] = curves["fp"] / (pooled.y == 0).sum()
        tables.append(curves)
    return pd.concat(tables).groupby("method", sort=False)[list(_COLUMNS)].mean()


def _standing(means: pd.DataFrame, subject: str) -> str:
    own = means.loc[subject]
    others = means.drop(subject)
    # Methods that defer the same patients may differ in their last digits.
    n_better = (others < own - 1e-9).sum()
    return (
        f"misses {own['missed_share']:.0%} of the positives and flags "
        f"{own['false_alarm_share']:.0%} of the negatives. Of the {len(others)} other "
        f"methods, {n_better['missed_share']} miss fewer and "
        f"{n_better['false_alarm_share']} flag fewer"
    )


def _tests(areas: pd.DataFrame, subject: str, name: str) -> str:
    tested = areas[(areas["support"] == "sweep") & (areas["method"] != subject)]
    counts = []
    for metric, patients in _CLASSES.items():
        rows = tested[tested["metric"] == metric]
        # A difference is the other method's area less the subject's.
        clear = rows.loc[rows["survives"], "difference"]
        counts.append(
            f"For the {patients}, {name} is significantly better in "
            f"{(clear > 0).sum()} and worse in {(clear < 0).sum()}."
        )
    return (
        "A risk area sums a method's errors over the rates of deferral. Table S1 "
        f"compares that of {name} with each other method's in each cohort, which makes "
        f"{len(rows)} comparisons for each class. {' '.join(counts)}"
    )
