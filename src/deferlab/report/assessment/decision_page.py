"""The clinician's page, for a user's predictions or cohort.

It holds no patient's row.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.assessment.assessment import Assessment
from deferlab.assessment.decision_table import hidden_levels, shown_subgroups
from deferlab.report.assessment import figures, verdicts
from deferlab.report.exhibit import Exhibit
from deferlab.report.page import Section
from deferlab.report.typeset import Part, Typeset
from deferlab.report.wording import count, number
from deferlab.selective.levels import SMALLEST_SHOWN

ACCURACY_TITLE = "Discrimination and calibration"
_ACCURACY = {
    "auroc": "AUROC",
    "brier": "Brier score",
    "observed_over_expected": "Observed / expected",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Intercept",
}
_ROC_AND_CALIBRATION = (
    "On the left is the ROC curve. On the right, each point is a group of at least ten "
    "patients with similar predictions: a calibrated model's lie on the diagonal, and "
    "the upright line is the threshold."
)
_ERRORS = (
    "These are the errors at each number of reviews. The shares are of all positives "
    "and of all negatives, deferred or not, and the grey line marks the chosen rate."
)
_BENEFIT = (
    "Net benefit is the positives found per patient, less the false alarms weighted by "
    "the odds of the threshold. Higher is better. A review is not charged for, so "
    "compare a method only with those that review as many. The grey line is the "
    "threshold in use."
)


def write_assessment(
    assessment: Assessment,
    folder: Path,
    *,
    warnings: Sequence[str] = (),
    leads_with_accuracy: bool = False,
) -> list[Section]:
    """Write the tables and the figures into `folder`, and return the page's
    sections.
    """
    assessment.write_tables(folder)
    found = findings(assessment)
    first = Section(
        "What deferral would do", [verdicts.setting(assessment)], warnings=warnings
    )
    exhibits = [
        Exhibit(
            "accuracy",
            ACCURACY_TITLE,
            caption=_ROC_AND_CALIBRATION,
            content=figures.accuracy(assessment.models),
        ),
        Exhibit(
            "errors",
            "Errors against reviews",
            caption=_ERRORS,
            content=figures.errors(assessment),
        ),
        Exhibit(
            "decision_curve",
            "Decision curve",
            caption=_BENEFIT,
            content=figures.decision_curve(assessment),
        ),
    ]
    accuracy, *curves = (exhibit.write(folder) for exhibit in exhibits)
    several = assessment.models if len(assessment.models) > 1 else ()
    of_each = [
        Section(
            f"The methods, for {model}", points=verdicts.findings(assessment, model)
        )
        for model in several
    ]
    first = first._replace(table=_headline(assessment).html(), points=found)
    accuracy = accuracy._replace(table=accuracy_in_words(assessment.accuracy).html())
    by_subgroup = [_subgroups(assessment, folder)] if assessment.cases.subgroups else []
    if leads_with_accuracy:
        return [accuracy, first, *of_each, *curves, *by_subgroup]
    return [first, *of_each, accuracy, *curves, *by_subgroup]


def findings(assessment: Assessment) -> list[str]:
    """Compare one model's methods, or else the models, in sentences."""
    if len(assessment.models) == 1:
        return verdicts.findings(assessment, *assessment.models)
    return verdicts.between_models(assessment)


def headline_rows(assessment: Assessment) -> Part:
    """Make the first table, which the terminal shows too."""
    chosen = verdicts.everyone(assessment)
    y = assessment.cases.y
    totals = {"missed": y.sum(), "false_alarm": len(y) - y.sum(), "reviewed": len(y)}
    rows: list[list[str]] = []
    for model in assessment.models:
        rows += [[model]] if len(assessment.models) > 1 else []
        for method in assessment.shown_policies:
            row = chosen.loc[(model, method)]
            counts = [
                count(row[f"{name}_share"] * total)
                + _interval(row, f"{name}_share", style=",.0f", scale=total)
                for name, total in totals.items()
            ]
            cost = number(row["cost"], 2) + _interval(row, "cost", ".2f")
            rows.append([_row_name(assessment, method), *counts, cost])
    nouns = ("Missed", "False alarms", "Reviews")
    header = [
        f"{noun}, of {total:,}"
        for noun, total in zip(nouns, totals.values(), strict=True)
    ]
    return Part(["Method", *header, "Cost"], rows)


def _headline(assessment: Assessment) -> Typeset:
    note = (
        "A miss is a positive who is cleared, and a false alarm is a negative who is "
        "flagged. Entropy defers the probabilities nearest 50%, and H_tau is entropy "
        "that has been moved to peak at the threshold. CCR (class-conditioned "
        "rejection) defers by H_tau among the cleared and among the flagged "
        f"separately. In the cost, {verdicts.weights(assessment.cases.tau)}; lower is "
        "better. Brackets are 95% intervals for as many new patients under the same "
        "method. A count is fractional where scores tie, or where it includes a "
        "reviewer's errors."
    )
    if assessment.cases.groups is not None:
        note += (
            " These count rows, and with several for a patient the intervals are "
            "approximate."
        )
    return Typeset("", [headline_rows(assessment)], note)


def accuracy_in_words(
    accuracy: pd.DataFrame, *, with_differences: bool = True
) -> Typeset:
    """Set a table of discrimination and calibration, with a row for each of its
    models.
    """

    def cell(row: Any, value: str, low: str, high: str) -> str:
        interval = (
            "" if pd.isna(row[low]) else f" ({row[low]:z.3f} to {row[high]:z.3f})"
        )
        return number(row[value], 3) + interval

    first = accuracy["model"].iloc[0]
    rows = []
    for model, table in accuracy.groupby("model", sort=False):
        measures = table.to_dict("records")
        rows.append(
            [
                str(model),
                *(cell(row, "estimate", "ci_low", "ci_high") for row in measures),
            ]
        )
        if with_differences and model != first:
            ends = ("difference", "difference_low", "difference_high")
            rows.append(
                [f"{model} less {first}", *(cell(row, *ends) for row in measures)]
            )
    note = (
        "An AUROC of 0.5 is chance, and 1 is a perfect ranking. A lower Brier score is "
        "better. Observed over expected positives is 1 when the mean probability is "
        "right. A calibrated model has a slope of 1 and an intercept of 0: a lower "
        "slope means risks that are too extreme, and a higher intercept risks that are "
        "too low."
    )
    return Typeset("", [Part(["Model", *_ACCURACY.values()], rows)], note)


def _subgroups(assessment: Assessment, folder: Path) -> Section:
    decisions = assessment.tables.decisions
    is_shown = decisions["method"].isin(assessment.shown_policies)
    shown = shown_subgroups(decisions[is_shown], assessment.cases)
    text = [
        "One policy is applied to everyone, and its results are then split by subgroup."
    ]
    if hidden := hidden_levels(assessment.cases):
        text.append(
            f"Subgroups of fewer than {SMALLEST_SHOWN} patients are left out, here and "
            "in the CSV files. So is the next smallest, where the total less the rest "
            f"would reveal them. That leaves out {len(hidden)}."
        )
    if shown.empty:
        return Section("Subgroups", text)
    rows: list[list[str]] = []
    for (by, level, model), block in shown.groupby(
        ["by", "level", "model"], sort=False
    ):
        rows.append(
            [f"{by}: {level}" + (f", {model}" if len(assessment.models) > 1 else "")]
        )
        for method in assessment.shown_policies:
            (row,) = block[block["method"] == method].to_dict("records")
            totals = row["positives"], row["n"] - row["positives"], row["n"]
            names = ("missed_share", "false_alarm_share", "reviewed_share")
            shares = [_share_of(row, *pair) for pair in zip(names, totals, strict=True)]
            rows.append([_row_name(assessment, method), *shares])
    table = Typeset("", [Part(["Method", "Missed", "False alarms", "Reviews"], rows)])
    figure = Exhibit(
        "subgroups",
        "Subgroups",
        caption=" ".join(text),
        content=figures.subgroups(assessment, shown),
    )
    return figure.write(folder)._replace(table=table.html())


def _row_name(assessment: Assessment, method: str) -> str:
    name = verdicts.policy_label(assessment, method)
    is_added = method in assessment.added_labels
    return name if is_added else name[0].upper() + name[1:]


def _share_of(row: Any, name: str, total: int) -> str:
    if not total:
        return "none at risk"
    return (
        f"{count(row[name] * total)} of {total:,}: "
        f"{row[name]:.0%}{_interval(row, name, '.0%')}"
    )


def _interval(row: Any, name: str, style: str, scale: float = 1) -> str:
    low = row[f"{name}_low"] * scale
    high = row[f"{name}_high"] * scale
    return f" ({low:{style}} to {high:{style}})" if high > low else ""
