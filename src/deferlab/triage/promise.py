"""What cut-offs may promise about the predictions that they meet, in words."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import NamedTuple

from deferlab.errors import InputError, listing
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.intervals import share_interval
from deferlab.selective.origin import Origin

_EXACT_ROUTE = (
    "For a guarantee, use `deferlab fit`, or give the cohort `limits` and run the "
    "target `fit`. Both set cut-offs on patients whom they hold back."
)


class Promise(NamedTuple):
    """A guarantee with its conditions, or targets, or else the warnings that say why
    neither.
    """

    lines: list[str]
    warnings: list[str]
    is_guarantee: bool = False


def promise(
    cutoffs: Cutoffs, met: Origin, *, trained_on: int = 0, is_accepted: bool = False
) -> Promise:
    """Say what cut-offs promise about the predictions that they meet, or refuse another
    model's.

    `trained_on` counts the rows met that trained their model, and `is_accepted` says
    that the user accepted a column that is unlike the cohort's.
    """
    check_origin(cutoffs, met)
    origin = cutoffs.provenance.origin
    doubts = list(_doubts(cutoffs, met, trained_on=trained_on, is_accepted=is_accepted))
    if doubts or not origin:
        return Promise(
            [], [f"There is no guarantee, because {doubt}." for doubt in doubts]
        )
    if not (limits := _limits(cutoffs)) or cutoffs.asked.confidence is None:
        return Promise([], [])
    if origin.is_pooled:
        why = (
            "They are no guarantee, since pooled predictions come from many models, "
            "and not from the one that scores new patients."
        )
        return Promise([f"The targets are that {limits}. {why}", _EXACT_ROUTE], [])
    account = []
    if (censoring := origin.censoring) and censoring.n_censored:
        account.append(
            f"In making the rule, {censoring.n_censored:,} censored patients were left "
            f"out, and so were {censoring.n_not_drawn:,} who had an early event."
        )
    if origin.bias:
        targets = (
            f"The targets are that {limits}. They are no guarantee, since "
            f"{origin.bias}."
        )
        return Promise([targets, *account], [])
    confidence = f"{100 * cutoffs.asked.confidence:g}% confidence"
    guarantee = f"With {confidence}, {limits}."
    if origin.censored:
        guarantee = (
            f"With about {confidence}, {limits}, if the length of follow-up is "
            "unrelated to a patient's risk."
        )
    return Promise(
        [guarantee, *_conditions(cutoffs, origin), *account], [], is_guarantee=True
    )


def _doubts(
    cutoffs: Cutoffs, met: Origin, *, trained_on: int, is_accepted: bool
) -> Iterator[str]:
    """Yield each reason why the cut-offs promise nothing about these predictions."""
    provenance = cutoffs.provenance
    origin = provenance.origin
    yield from provenance.doubts
    if origin and not _is_same_source(origin, met):
        yield (
            f"the cut-offs were set on {origin}, and nothing shows that {met} is the "
            "same"
        )
    if not origin and not provenance.doubts:
        yield "the cut-offs do not record which model they were set on"
    if trained_on:
        yield f"the model was trained on {trained_on:,} of these rows"
    if cutoffs.is_broken:
        yield "the external patients broke a limit"
    if is_accepted:
        yield "a column was accepted as unlike the cohort's"


def check_origin(cutoffs: Cutoffs, met: Origin) -> None:
    """Refuse predictions that are known to be another model's than the cut-offs'."""
    if cutoffs.provenance.origin and cutoffs.provenance.origin.is_known_to_differ(met):
        raise InputError(
            f"the cut-offs were set on {cutoffs.provenance.origin}, and cannot be used "
            f"on {met}: their limits hold only for what set them, so set new ones"
        )


def rule(cutoffs: Cutoffs) -> str:
    """Put the cut-offs in words, rounded outwards so that they keep the guarantee.

    >>> rule(Cutoffs(0.04778, 0.17211)), rule(Cutoffs(0.00047, None))
    ('Clear below 0.047, flag above 0.173', 'Clear below 0.00047, flag no one')
    """
    rules = []
    for level, pair in cutoffs.pairs.items():
        clear = (
            "no one" if pair.low is None else f"below {_rounded(pair.low, ROUND_FLOOR)}"
        )
        flag = (
            "no one"
            if pair.high is None
            else f"above {_rounded(pair.high, ROUND_CEILING)}"
        )
        where = f"where {cutoffs.by} is {level}, " if level else ""
        rules.append(f"{where}clear {clear}, flag {flag}")
    return rules[0][0].upper() + "; ".join(rules)[1:]


def instructions(cutoffs: Cutoffs) -> str:
    """Say whom to clear, to flag and to review."""
    return f"{rule(cutoffs)}. Review everyone else."


def limit_as_text(limit: float) -> str:
    """Write a limit as a percentage, rounded up, since a budget's are not round.

    >>> limit_as_text(0.1), limit_as_text(0.203812)
    ('10%', '20.39%')
    """
    return f"{100 * float(Context(4, ROUND_CEILING).create_decimal(str(limit))):g}%"


def rule_and_reviews(cutoffs: Cutoffs) -> str:
    """Give the rule, with the share that it reviews and that share's interval."""
    size = cutoffs.basis.effective_patients or cutoffs.basis.patients
    low, high = 100 * share_interval(cutoffs.basis.reviewed, size)
    return (
        f"{rule(cutoffs)}. That leaves {100 * cutoffs.basis.reviewed:.0f} in 100 for "
        f"review (95% interval {low:.0f} to {high:.0f})."
    )


def _is_same_source(origin: Origin, met: Origin) -> bool:
    if origin.model:
        return origin.model == met.model
    if origin.is_pooled:
        return met.is_pooled or (met.run is not None and met.run == origin.run)
    is_column = not met.model and not met.is_pooled
    return is_column and str(origin.column).casefold() == str(met.column).casefold()


def _limits(cutoffs: Cutoffs) -> str:
    """Put in words the limits that have a cut-off."""
    positives = "positives are"
    negatives = "negatives are"
    if cutoffs.basis.grouped:
        # A patient's outcome may vary, and clearing a row that is negative is no miss.
        positives = "positive patients have a positive row"
        negatives = "negative patients have a negative row"
    elif cutoffs.provenance.has_horizon:
        positives = "patients who have the event by the horizon are"
        negatives = (
            "others are"
            if cutoffs.can_clear
            else "patients without the event by the horizon are"
        )
    limits = []
    if cutoffs.can_clear and cutoffs.asked.missed is not None:
        each = (
            f" in each of the classes {listing(cutoffs.basis.classes)}"
            if cutoffs.basis.classes
            else ""
        )
        limits.append(
            f"at most {limit_as_text(cutoffs.asked.missed)} of the {positives} "
            f"cleared{each}"
        )
    if cutoffs.can_flag and cutoffs.asked.false_alarm is not None:
        limits.append(
            f"at most {limit_as_text(cutoffs.asked.false_alarm)} of the {negatives} "
            "flagged"
        )
    among = f", in every level of {cutoffs.by}" if cutoffs.by and limits else ""
    return ", and ".join(limits) + among


def _conditions(cutoffs: Cutoffs, origin: Origin) -> list[str]:
    fixed = (
        "the model"
        if origin.model
        else f"{origin} always comes from one fixed model that"
    )
    source = f"{fixed} did not train on them"
    chosen = "capacities" if cutoffs.asked.budget else "limits"
    other = "other " if cutoffs.by else ""
    lines = [
        f"This rests on {cutoffs.basis.positives:,} positive and "
        f"{cutoffs.basis.negatives:,} negative patients. It holds for patients like "
        f"these, if {source}, and the {chosen} were chosen beforehand. It says nothing "
        f"of another site, or of any {other}subgroup."
    ]
    if cutoffs.asked.budget:
        lines.append(
            "The capacities are kept only on average: a list may need more reviews."
        )
    if cutoffs.basis.classes and cutoffs.asked.false_alarm:
        lines.append("False alarms are limited only for this mix of the other classes.")
    return lines


def _rounded(value: float, direction: str) -> str:
    """Round to three decimals, or to two digits of the distance from 0 or 1."""
    distance = min(value, 1 - value)
    decimals = max(3, 1 - math.floor(math.log10(distance))) if distance > 0 else 3
    context = Context(rounding=direction)
    step = context.create_decimal(1).scaleb(-decimals)
    return f"{context.quantize(context.create_decimal(repr(value)), step):f}"
