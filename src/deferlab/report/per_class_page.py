"""The per-class study's figures, tables and page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from deferlab.perclass.findings import MOST_CLASSES_DRAWN, Findings
from deferlab.perclass.label_noise import EPISTEMIC
from deferlab.perclass.scores import advise
from deferlab.perclass.shift import Shift
from deferlab.perclass.study import PREDICTED_CLASS, Study
from deferlab.predictions import Predictions
from deferlab.report import page, per_class_exhibits
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures import per_class as figures
from deferlab.report.page import Section
from deferlab.report.tables import metrics_table
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import (
    AUSC,
    MISS_RISK,
    RULES,
    SCORE_NAMES,
    SCORES,
    interval,
    marked,
    marks_key,
    number,
    shift_in_words,
)
from deferlab.selective.bootstrap import too_few_groups
from deferlab.selective.model_quality import auroc
from deferlab.storage import PathLike

_IDEA = (
    "When a model's members disagree about a case, mutual information (MI) says how "
    "much. This page splits that into a term C_k for each class k, whose skewness rho "
    "says how far the term can be trusted. A policy defers the cases with the highest "
    "value of some score, and a critical class is one that must not be missed."
)


def write_page(
    title: str,
    findings: Findings,
    path: PathLike,
    *,
    notes: Sequence[str] = (),
    warnings: Sequence[str] = (),
    more: Sequence[Exhibit] = (),
    footer: str = "",
) -> None:
    """Write the page, and each figure and table in `figures` and `tables` beside it."""
    sections = [_finding(findings)]
    exhibits = [*_exhibits(findings), *more]
    sections += [exhibit.write(Path(path).parent, footer) for exhibit in exhibits]
    if findings.cases.n_classes > MOST_CLASSES_DRAWN:
        why = f"No figure by class is drawn for more than {MOST_CLASSES_DRAWN} classes."
        sections.append(Section("Left out", [why]))
    if notes:
        sections.append(Section("The data", notes, warnings=warnings))
    page.write_page(title, sections, path=path, banner=footer)


def write_cohort_page(
    scores: PathLike,
    path: PathLike,
    *,
    footer: str,
    shift: Shift | None = None,
    noise: pd.DataFrame | None = None,
    warnings: Sequence[str] = (),
    more: Sequence[Exhibit] = (),
) -> None:
    """Write a cohort's page from its pooled `scores`, beside which its study's tables
    lie.
    """
    pooled = Predictions.read(scores)
    folder = Path(scores).parent
    findings = Findings(
        cases=pooled,
        advice=advise(pooled),
        confusion=pd.read_csv(folder / "confusion.csv"),
        study=Study.read(folder),
        shift=shift,
        noise=noise,
    )
    write_page(
        f"Uncertainty by class: {pooled.name}",
        findings,
        path,
        notes=[*pooled.notes, _accuracy(pooled)],
        warnings=[*pooled.warnings, *too_few_groups(pooled.groups), *warnings],
        more=more,
        footer=footer,
    )


def _accuracy(pooled: Predictions) -> str:
    counts = (
        f"{len(pooled)} rows were scored, and {pooled.untested} fell in no test set."
    )
    if not pooled.critical:
        return (
            f"{counts} Their held-out accuracy is "
            f"{(pooled.predicted == pooled.y).mean():.3f}."
        )
    critical = list(pooled.critical)
    is_critical = np.isin(pooled.y, critical).astype(int)
    area = auroc(is_critical, pooled.probabilities[:, critical].sum(axis=1))
    return (
        f"{counts} Their held-out AUROC, for the critical classes against the rest, is "
        f"{area:.3f}."
    )


def _finding(findings: Findings) -> Section:
    advice = findings.advice
    study = findings.study
    summary = [_IDEA]
    if findings.shift:
        summary.append(shift_in_words(findings.shift.table))
    if findings.noise is not None:
        summary.append(_noise_in_words(findings.noise))
    if findings.cases.critical:
        policy = SCORES[advice.policy]
        summary.append(
            f"Toure and Stephens would recommend the policy {policy}, because "
            f"{advice.reason}."
        )
    else:
        summary.append(f"No policy is recommended, because {advice.reason}.")
    if study is None:
        return Section("The finding", summary, warnings=advice.warnings)
    if findings.cases.critical:
        summary += [AUSC, MISS_RISK]
        summary += _lowest_areas(
            pd.concat([study.policies, study.miss_risk]), advice.policy
        )
    doubts = [*advice.warnings, *study.worse_than_no_deferral(advice.policy)]
    by_class = _classes(study.classes, findings.cases.classes).html()
    return Section("The finding", summary, by_class, warnings=doubts)


def _noise_in_words(noise: pd.DataFrame) -> str:
    most = noise["noise"].max()
    r_rel = noise[noise["noise"] == most].set_index("score")["r_rel"]
    return (
        f"With {most:.0%} of the training labels redrawn, R_rel is {r_rel['mi']:.2f} "
        f"for MI and {r_rel['c_sum']:.2f} for the sum of C. Near 0, a score ignores "
        "label noise, as it should."
    )


def _lowest_areas(policies: pd.DataFrame, recommended: str) -> list[str]:
    sentences = []
    for rule, rows in policies.groupby("rule", sort=False):
        table = rows.pivot(index="policy", columns="metric", values="estimate")
        is_lowest = np.isclose(table["ausc"], table["ausc"].min(), rtol=0, atol=1e-9)
        lowest = table.index[is_lowest]
        if len(lowest) == 1:
            winner = f"{SCORES[lowest[0]]} has the lowest AUSC"
        else:
            winner = f"{len(lowest)} of {len(table)} policies tie for the lowest AUSC"
        shown = [recommended] if recommended in lowest else [lowest[0], recommended]
        described = [
            f"{SCORES[row.Index]} has an AUSC of {row.ausc:.3f}, and with 20% of "
            f"all cases deferred, it keeps {row.critical_coverage_80:.0%} of the "
            f"critical cases and misses {row.missed_80:.0f}."
            for row in table.loc[shown].itertuples()
        ]
        opening = f"If the predicted class is {PREDICTED_CLASS[rule]}, {winner}."
        sentences.append(" ".join([opening, *described]))
    return sentences


def _exhibits(findings: Findings) -> Iterator[Exhibit]:
    cases = findings.cases
    classes = cases.classes
    is_drawn = cases.n_classes <= MOST_CLASSES_DRAWN
    if shift := findings.shift:
        yield _shift_table(shift.table, classes)
        yield per_class_exhibits.shift_scores(shift.familiar, shift.shifted)
        if is_drawn:
            yield per_class_exhibits.shift_terms(shift.familiar, shift.shifted, classes)
    if findings.noise is not None:
        yield _noise_table(findings.noise)
    if findings.study:
        yield from _of_deferral(findings.study, classes)
    scores = pd.DataFrame(cases.scores, copy=False)
    yield per_class_exhibits.agreement(scores)
    if not is_drawn:
        return
    yield per_class_exhibits.skewness(scores, classes)
    drawn = figures.confusion(findings.confusion, classes, cases.critical)
    yield Exhibit(
        "confusion",
        "Epistemic confusion",
        caption=per_class_exhibits.CONFUSION,
        content=drawn,
    )
    if findings.study:
        caption = (
            "Which class the members disagree about, for each kind of right or wrong "
            "answer."
        )
        drawn = figures.signatures(findings.study.signatures, classes)
        yield Exhibit("signatures", "Error signatures", caption=caption, content=drawn)
        if len(findings.study.profiles):
            yield per_class_exhibits.profiles(findings.study.profiles, classes)


def _of_deferral(study: Study, classes: Sequence[str]) -> Iterator[Exhibit]:
    if study.classes["critical"].any():
        caption = (
            "Critical FNR is the share of the kept critical cases that are predicted "
            "safe. A policy can lower it just by keeping more of those that the model "
            "finds, so the count of the missed and the share kept are beneath."
        )
        curves = figures.policy_curves(study.policy_curves)
        yield Exhibit(
            "policy_curves", "Selective prediction", caption=caption, content=curves
        )
        caption = f"{AUSC} {SCORE_NAMES}"
        policies = _policies(study.every_policy)
        yield Exhibit(
            "policies",
            "The policies",
            caption=f"{caption} {MISS_RISK}",
            content=policies,
        )
    caption = (
        "Each true class's risk area over the full support, with one queue or with CCR."
    )
    yield Exhibit(
        "areas",
        "Class-conditioned rejection",
        caption=caption,
        content=_areas(study.areas, classes),
    )


def _shift_table(table: pd.DataFrame, classes: Sequence[str]) -> Exhibit:
    names = SCORES | {f"c_{k}": f"C, {name}" for k, name in enumerate(classes)}
    rows = [
        [names[row.score], number(row.auroc, 3), number(row.ratio, 2)]
        for row in table.itertuples()
    ]
    caption = (
        "The AUROC is the chance that a shifted case has a higher score than a "
        "familiar one. The ratio is the shifted cases' mean over the familiar cases'. "
        "A model can be sure of cases that are new to it, so an AUROC near or below "
        "0.5 does not show that they are familiar."
    )
    content = Typeset("", [Part(["Score", "AUROC", "Ratio of means"], rows)])
    return Exhibit(
        "shift_detection",
        "Are the shifted cases unfamiliar?",
        caption=caption,
        content=content,
    )


def _noise_table(table: pd.DataFrame) -> Exhibit:
    rows = []
    for share, scores in table[table["noise"] > 0].groupby("noise"):
        by_score = scores.set_index("score")
        changes = [
            f"{by_score.at[name, 'change']:+.1%}" for name in ("aleatoric", *EPISTEMIC)
        ]
        r_rel = [number(by_score.at[name, "r_rel"], 3) for name in EPISTEMIC]
        rows.append([f"{share:.0%}", *changes, *r_rel])
    header = [
        "Labels redrawn",
        "Change in the members' entropy",
        "Change in MI",
        "Change in the sum of C",
        "R_rel of MI",
        "R_rel of the sum of C",
    ]
    caption = (
        "The networks are trained again with a share of their training labels redrawn "
        "at random. R_rel is the relative change in a score's mean over that in the "
        "members' mean entropy."
    )
    return Exhibit(
        "label_noise",
        "Label noise",
        caption=caption,
        content=Typeset("", [Part(header, rows)]),
    )


def _classes(table: pd.DataFrame, classes: Sequence[str]) -> Typeset:
    header = [
        "Class",
        "Critical",
        "Cases",
        "Predicted",
        "Predicted, scaled",
        "Median rho",
        "rho < 0.3",
    ]
    rows = []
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
            risks = (
                marked(by_metric[metric], decimals=3) for metric in ("ausc", "fnr_80")
            )
            shares = (
                "critical_coverage_80",
                "critical_coverage_mean",
                "false_alarms_80",
            )
            kept = (interval(by_metric[metric], decimals=2) for metric in shares)
            missed = interval(by_metric["missed_80"], decimals=0)
            lines.append([SCORES[policy], *risks, missed, *kept])
    header = [
        "Policy",
        "AUSC",
        "FNR at 80%",
        "Missed at 80%",
        "Critical kept at 80%",
        "Critical kept, mean",
        "False alarms at 80%",
    ]
    key = (
        "The reference is the recommended policy. No deferral and Miss risk are "
        "baselines, each of which is tested alone, so their daggers involve no "
        f"correction. {marks_key(table['resamples'].max())}"
    )
    return Typeset("", [Part(header, lines)], key=key)


def _areas(table: pd.DataFrame, classes: Sequence[str]) -> Typeset:
    names = {f"ccaugrc_{k}": name for k, name in enumerate(classes)} | {"augrc": "All"}
    metrics = {metric: names[metric] for metric in table["metric"].unique()}
    labels = SCORES | {
        f"{score}_ccr": f"{name} + CCR" for score, name in SCORES.items()
    }
    titled = table.assign(title=table["rule"].map(RULES))
    return metrics_table(
        titled,
        labels,
        metrics=metrics,
        reference="scaled entropy + CCR",
        decimals=3,
    )
