"""An assessment in sentences.

A policy is called better only where a paired interval says so.
"""

import pandas as pd

from deferlab.assessment.assessment import SHOWN, Assessment
from deferlab.assessment.decision_table import PolicyName
from deferlab.report.wording import PLAIN_NAMES, count, percent
from deferlab.selective.bootstrap import FEWEST_RESAMPLES
from deferlab.selective.decisions import Reviewer
from deferlab.selective.methods import NO_DEFERRAL, PROPOSED


def policy_label(assessment: Assessment, method: str) -> str:
    """Give a policy's name as it reads within a sentence."""
    return assessment.added_labels.get(method) or PLAIN_NAMES[method].text


def everyone(assessment: Assessment) -> pd.DataFrame:
    """Give the decisions for all patients, by model and method."""
    decisions = assessment.tables.decisions
    return decisions[decisions["by"] == ""].set_index(["model", "method"]).sort_index()


def setting(assessment: Assessment) -> str:
    """Say who the patients are, and how many each method defers."""
    cases = assessment.cases
    negative, positive = assessment.rates
    if assessment.cutoffs:
        deferred = f"{negative:.0%} of the patients, as many as the cut-offs do,"
    elif negative == positive:
        deferred = f"{percent(negative)} of the patients"
    else:
        deferred = (
            f"as many patients as {percent(negative)} of the cleared and "
            f"{percent(positive)} of the flagged"
        )
    if (reviewer := assessment.reviewer) == Reviewer():
        skill = "who is taken to be right"
    else:
        skill = (
            "whose expected errors are included, at a sensitivity of "
            f"{percent(reviewer.sensitivity)} and a specificity of "
            f"{percent(reviewer.specificity)}"
        )
    unit = "patients" if cases.groups is None else "rows"
    return (
        f"Of {len(cases):,} {unit}, {cases.y.sum():,} ({cases.y.mean():.1%}) are "
        "positive. With no deferral, a patient is flagged at a probability of "
        f"{cases.tau:.3g} or more, and is otherwise cleared. Each method first defers "
        f"{deferred} to a clinician, {skill}."
    )


def weights(tau: float) -> str:
    """Say how many false alarms a miss weighs, at this threshold."""
    if tau <= 0.5:
        return f"a miss weighs as much as {count((1 - tau) / tau)} false alarms"
    return f"a false alarm weighs as much as {count(tau / (1 - tau))} misses"


def findings(assessment: Assessment, model: str) -> list[str]:
    """Say whom entropy defers, and how each two of the methods compare."""
    others = [
        name for name in assessment.shown_policies if name not in (NO_DEFERRAL, *SHOWN)
    ]
    pairs = [("h_tau", "h_total"), (PROPOSED, "h_total"), (PROPOSED, "h_tau")]
    lines = [_shut_out(assessment, model)]
    for method, versus in [*pairs, *((other, PROPOSED) for other in others)]:
        names = policy_label(assessment, method), policy_label(assessment, versus)
        policies = PolicyName(model, method), PolicyName(model, versus)
        lines.append(_compared(assessment, *policies, names=names))
    return lines


def between_models(assessment: Assessment) -> list[str]:
    """Say how each further model compares with the first, under each policy."""
    first, *others = assessment.models
    return [
        _compared(
            assessment,
            PolicyName(model, method),
            PolicyName(first, method),
            names=(model, first),
            prefix=f"With {policy_label(assessment, method)}: ",
        )
        for model in others
        for method in assessment.shown_policies
    ]


def _shut_out(assessment: Assessment, model: str) -> str:
    rows = everyone(assessment).loc[model]
    if assessment.cases.y.mean() <= 0.5:
        minority = "positives"
        share = rows["reviewed_positives"] / rows["positives"]
    else:
        reviewed = rows["reviewed"] - rows["reviewed_positives"]
        minority = "negatives"
        share = reviewed / (rows["n"] - rows["positives"])
    if share["h_total"] <= 4 / 3 * rows.loc["h_total", "reviewed_share"]:
        verdict = "does not single out"
    else:
        verdict = "shuts out most of" if share["h_total"] > 1 / 2 else "leans on"
    return (
        f"Deferring by entropy {verdict} your minority class: it defers "
        f"{share['h_total']:.0%} of the {minority}, where H_tau defers "
        f"{share['h_tau']:.0%} and CCR {share[PROPOSED]:.0%}."
    )


def _compared(
    assessment: Assessment,
    policy: PolicyName,
    versus: PolicyName,
    *,
    names: tuple[str, str],
    prefix: str = "",
) -> str:
    keys = ["model", "method", "versus_model", "versus_method"]
    differences = assessment.tables.differences
    pair = differences[(differences[keys] == [*policy, *versus]).all(axis=1)].set_index(
        "measure"
    )
    y = assessment.cases.y
    cost = pair.loc["cost"]
    missed = _more_or_fewer(pair.loc["missed_share"], y.sum())
    false_alarms = _more_or_fewer(pair.loc["false_alarm_share"], len(y) - y.sum())
    if assessment.resamples < FEWEST_RESAMPLES or pd.isna(cost["difference_low"]):
        verdict = "There are too few patients or resamples to say which is better."
    elif cost["difference_high"] < 0 or cost["difference_low"] > 0:
        verdict = f"On cost, {names[int(cost['difference_low'] > 0)]} is better."
    else:
        verdict = "On cost, neither is shown to be better."
    opening = f"{prefix}against" if prefix else "Against"
    return (
        f"{opening} {names[1]}, {names[0]} has {missed.format('misses')} and "
        f"{false_alarms.format('false alarms')}. {verdict}"
    )


def _more_or_fewer(share: pd.Series, total: int) -> str:
    """A template for the noun, such as `12 fewer {} (5 to 19)`."""
    ends = (
        share[["difference", "difference_low", "difference_high"]].astype(float) * total
    )
    difference, low, high = (ends * (-1 if ends.iloc[0] < 0 else 1)).round(6)
    direction = "fewer" if ends.iloc[0] < 0 else "more"
    amount = f"{count(difference)} {direction}" if round(difference, 1) else "as many"
    if pd.isna(low) or low == high:
        return f"{amount} {{}}"
    low, high = sorted((low, high))
    return f"{amount} {{}} ({low:z.0f} to {high:z.0f})".replace("-", "\N{MINUS SIGN}")
