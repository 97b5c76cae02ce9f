"""The per-class study's figures, tables and page."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from deferlab.perclass.scores import Advice, advise
from deferlab.perclass.study import Study
from deferlab.predictions import Predictions
from deferlab.report import page
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures import per_class as figures
from deferlab.report.page import Section
from deferlab.report.tables import metrics_table
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import MISS_RISK, RULES, SCORES, interval, marked, marks_key, number
from deferlab.selective.bootstrap import too_few_groups
from deferlab.selective.calibration import auroc
from deferlab.storage import PathLike

# More classes than this make the signatures unreadable; their CSV still holds them all.
_MOST_DRAWN = 10


def write_page(
    title: str,
    study: Study,
    advice: Advice,
    path: PathLike,
    classes: Sequence[str] = (),
    notes: Sequence[str] = (),
    warnings: Sequence[str] = (),
    more: Sequence[Exhibit] = (),
    footer: str = "",
) -> None:
    """Write the page, and each figure and table in `figures` and `tables` beside it."""
    classes = classes or [str(k) for k in study.classes["class"]]
    summary = [f"No policy is recommended, because {advice.reason}."]
    if not study.policies.empty:
        summary = [f"The recommended policy is {SCORES[advice.policy]}, because {advice.reason}."]
        summary += _lowest_areas(pd.concat([study.policies, study.miss_risk]), advice.policy)
    doubts = [*advice.warnings, *study.worse_than_no_deferral(advice.policy)]
    by_class = _classes(study.classes, classes).html()
    sections = [Section("The finding", summary, by_class, warnings=doubts)]
    exhibits = (*_exhibits(study, classes), *more)
    sections += [exhibit.write(Path(path).parent, footer) for exhibit in exhibits]
    if notes:
        sections.append(Section("The data", notes, warnings=warnings))
    page.write_page(title, sections, path, footer)


def write_cohort_page(
    scores: PathLike, path: PathLike, footer: str, more: Sequence[Exhibit] = ()
) -> None:
    """From the pooled scores of a cohort's study, beside which its tables lie."""
    pooled, study = Predictions.read(scores), Study.read(Path(scores).parent)
    critical = list(pooled.critical)
    area = auroc(1 * np.isin(pooled.y, critical), pooled.probabilities[:, critical].sum(axis=1))
    counts = (
        f"{len(pooled)} rows were scored, and {pooled.untested} fell in no test set. Their "
        f"held-out AUROC, for the critical classes against the rest, is {area:.3f}."
    )
    notes, warnings = [*pooled.notes, counts], [*pooled.warnings, *too_few_groups(pooled.groups)]
    title = f"Uncertainty by class: {pooled.name}"
    write_page(title, study, advise(pooled), path, pooled.classes, notes, warnings, more, footer)


def _lowest_areas(policies: pd.DataFrame, recommended: str) -> list[str]:
    sentences = []
    for rule, rows in policies.groupby("rule", sort=False):
        table = rows.pivot(index="policy", columns="metric", values="estimate")
        described = [
            f"{SCORES[policy]} (AUSC {table.at[policy, 'ausc']:.3f}; it keeps "
            f"{table.at[policy, 'critical_coverage_80']:.0%} of critical cases at 80% coverage)"
            for policy in dict.fromkeys([table["ausc"].idxmin(), recommended])
        ]
        sentences.append(
            f"Predicting the {RULES[rule].lower()}, the lowest area is that of "
            f"{', against '.join(described)}."
        )
    return sentences


def _exhibits(study: Study, classes: Sequence[str]) -> list[Exhibit]:
    exhibits = []
    has_critical = study.classes["critical"].any()
    if has_critical:
        caption = (
            "Critical FNR is the share of the kept critical cases that are predicted safe. A "
            "policy can lower it by deferring every critical case, so the share kept is beneath."
        )
        curves = figures.policy_curves(study.policy_curves)
        exhibits.append(Exhibit("policy_curves", "Selective prediction", caption, curves))
        caption = "AUSC is the area under critical FNR, counting 0 where no critical case is kept."
        policies = _policies(pd.concat([study.no_deferral, study.policies, study.miss_risk]))
        exhibits.append(Exhibit("policies", "The policies", f"{caption} {MISS_RISK}", policies))
    caption = "Each true class's risk area over the full support, with one queue or with CCR."
    areas = _areas(study.areas, classes)
    exhibits.append(Exhibit("areas", "Class-conditioned rejection", caption, areas))
    if len(classes) <= _MOST_DRAWN:
        caption = "Which class the members disagree about, for each kind of right or wrong answer."
        drawn = figures.signatures(study.signatures, classes)
        exhibits.append(Exhibit("signatures", "Error signatures", caption, drawn))
        if has_critical:
            caption = "How much probability the members move between a safe and a critical class."
            drawn = figures.cbec_pairs(study.cbec_pairs, classes)
            exhibits.append(Exhibit("cbec_pairs", "Confusion across the boundary", caption, drawn))
    return exhibits


def _classes(table: pd.DataFrame, classes: Sequence[str]) -> Typeset:
    header = ["Class", "Critical", "Cases", "Predicted", "Predicted, by prior"]
    header, rows = [*header, "Median rho", "rho < 0.3"], []
    for name, row in zip(classes, table.itertuples(), strict=True):
        counts = map(str, (row.cases, row.predicted_argmax, row.predicted_prior))
        rho = number(row.median_rho, 2), f"{row.reliable_share:.0%}"
        rows.append([name, "yes" if row.critical else "no", *counts, *rho])
    return Typeset("", [Part(header, rows)])


def _policies(table: pd.DataFrame) -> Typeset:
    lines: list[list[Cell]] = []
    for rule, policies in table.groupby("rule", sort=False):
        lines.append([RULES[rule]])
        for policy, rows in policies.groupby("policy", sort=False):
            by_metric = rows.set_index("metric").to_dict("index")
            risks = (marked(by_metric[metric], decimals=3) for metric in ("ausc", "fnr_80"))
            shares = ("critical_coverage_80", "critical_coverage_mean", "false_alarms_80")
            kept = (interval(by_metric[metric], decimals=2) for metric in shares)
            lines.append([SCORES[policy], *risks, *kept])
    header = ["Policy", "AUSC", "FNR at 80%", "Critical kept at 80%", "Critical kept, mean"]
    key = f"The reference is the recommended policy. {marks_key(table['resamples'].max())}"
    return Typeset("", [Part([*header, "False alarms at 80%"], lines)], key=key)


def _areas(table: pd.DataFrame, classes: Sequence[str]) -> Typeset:
    names = {f"ccaugrc_{k}": name for k, name in enumerate(classes)} | {"augrc": "All"}
    metrics = {metric: names[metric] for metric in table["metric"].unique()}
    labels = SCORES | {f"{score}_ccr": f"{name} + CCR" for score, name in SCORES.items()}
    titled = table.assign(title=table["rule"].map(RULES))
    return metrics_table(titled, labels, metrics, "prior-scaled entropy + CCR", decimals=3)
