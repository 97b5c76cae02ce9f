"""The per-class study's figures, tables and page."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deferlab.perclass.advice import Advice, advise
from deferlab.perclass.study import Study
from deferlab.predictions import Predictions
from deferlab.report import page
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures import per_class as figures
from deferlab.report.page import Section
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import MARKS, RULES, SCORES, interval, marked, method_with, number
from deferlab.selective.bootstrap import too_few_groups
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
    summary = [f"The recommended policy is {SCORES[advice.policy]}, because {advice.reason}."]
    if not study.policy_curves.empty:
        summary += _lowest_areas(study.policies, advice.policy)
    sections = [
        Section(
            "The finding",
            summary,
            _classes(study.classes, classes).html(),
            warnings=[*advice.warnings, *study.worse_than_no_deferral(advice.policy)],
        )
    ]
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
    counts = f"{len(pooled)} rows were scored, and {pooled.untested} fell in no test set."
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
        policies = _policies(pd.concat([study.no_deferral, study.policies]))
        exhibits.append(Exhibit("policies", "The policies", caption, policies))
    caption = "Each true class's risk area over the full support, with one queue or with CCR."
    exhibits.append(
        Exhibit("areas", "Class-conditioned rejection", caption, _areas(study.areas, classes))
    )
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
    header = [
        "Class",
        "Critical",
        "Cases",
        "Predicted",
        "Predicted, by prior",
        "Median rho",
        "rho < 0.3",
    ]
    rows = [
        [
            name,
            "yes" if row.critical else "no",
            *map(str, (row.cases, row.predicted_argmax, row.predicted_prior)),
            number(row.median_rho, 2),
            f"{row.reliable_share:.0%}",
        ]
        for name, row in zip(classes, table.itertuples(), strict=True)
    ]
    return Typeset("", [Part(header, rows)])


def _policies(table: pd.DataFrame) -> Typeset:
    lines: list[list[Cell]] = []
    for rule, policies in table.groupby("rule", sort=False):
        lines.append([RULES[rule]])
        for policy, rows in policies.groupby("policy", sort=False):
            by_metric = rows.set_index("metric").to_dict("index")
            risks = (marked(by_metric[metric], decimals=3) for metric in ("ausc", "fnr_80"))
            kept = (
                interval(by_metric[f"critical_coverage_{at}"], decimals=2) for at in ("80", "mean")
            )
            lines.append([SCORES[policy], *risks, *kept])
    header = ["Policy", "AUSC", "FNR at 80%", "Critical kept at 80%", "Critical kept, mean"]
    return Typeset(
        "", [Part(header, lines)], key=f"The reference is the recommended policy. {MARKS}"
    )


def _areas(table: pd.DataFrame, classes: Sequence[str]) -> Typeset:
    table = table[table["support"] == "full"]
    names = {f"ccaugrc_{k}": name for k, name in enumerate(classes)} | {"augrc": "All"}
    lines: list[list[Cell]] = []
    for rule, methods in table.groupby("rule", sort=False):
        lines.append([RULES[rule]])
        for method, rows in methods.groupby("method", sort=False):
            name = method_with(
                method.removesuffix("_ccr"), class_conditioned=method.endswith("_ccr")
            )
            lines.append([name, *(marked(row, decimals=3) for row in rows.to_dict("records"))])
    header = ["Method", *(names[metric] for metric in table["metric"].unique())]
    return Typeset(
        "", [Part(header, lines)], key=f"The reference is prior-scaled entropy + CCR. {MARKS}"
    )
