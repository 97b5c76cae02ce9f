"""What cut-offs may promise about the predictions that they meet, in words."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import NamedTuple

from deferlab.errors import InputError
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.intervals import share_interval
from deferlab.selective.origin import Origin

_EXACT_ROUTE = (
    "For a guarantee, give the cohort `limits` in its config and run the target `fit`, which sets "
    "cut-offs on patients whom it holds back."
)


class Promise(NamedTuple):
    """A guarantee with its conditions, or targets, or else the warnings that say why neither."""

    lines: list[str]
    warnings: list[str]


def promise(cutoffs: Cutoffs, met: Origin, trained_on: int = 0) -> Promise:
    """`trained_on` counts the rows met that trained their model. Another model's are refused."""
    check_origin(cutoffs, met)
    origin, doubts = cutoffs.origin, list(cutoffs.doubts)
    if origin and not _is_same_source(origin, met):
        doubts.append(
            f"the cut-offs were set on {origin}, and nothing shows that {met} is the same"
        )
    if not origin and not doubts:
        doubts.append("the cut-offs do not record which model they were set on")
    if trained_on:
        doubts.append(f"the model was trained on {trained_on:,} of these rows")
    if doubts or not origin:
        return Promise([], [f"There is no guarantee, because {doubt}." for doubt in doubts])
    if not (limits := _limits(cutoffs)) or cutoffs.confidence is None:
        return Promise([], [])
    if origin.is_pooled:
        why = (
            "They are no guarantee, since pooled predictions come from many models, and not from "
            "the one that scores new patients."
        )
        return Promise([f"The targets are that {limits}. {why}", _EXACT_ROUTE], [])
    guarantee = f"With {100 * cutoffs.confidence:g}% confidence, {limits}."
    return Promise([guarantee, *_conditions(cutoffs, origin)], [])


def check_origin(cutoffs: Cutoffs, met: Origin) -> None:
    if cutoffs.origin and cutoffs.origin.is_known_to_differ(met):
        raise InputError(
            f"the cut-offs were set on {cutoffs.origin}, and cannot be used on {met}: their limits "
            "hold only for what set them, so set new ones"
        )


def rule(cutoffs: Cutoffs) -> str:
    """Rounded outwards, so that the printed rule keeps the guarantee.

    >>> rule(Cutoffs(0.04778, 0.17211)), rule(Cutoffs(0.00047, None))
    ('Clear below 0.047, flag above 0.173', 'Clear below 0.00047, flag no one')
    """
    low, high = cutoffs.low, cutoffs.high
    clear = "no one" if low is None else f"below {_rounded(low, ROUND_FLOOR)}"
    flag = "no one" if high is None else f"above {_rounded(high, ROUND_CEILING)}"
    return f"Clear {clear}, flag {flag}"


def rule_and_reviews(cutoffs: Cutoffs) -> str:
    # Counting patients and not rows errs on the wide side.
    low, high = 100 * share_interval(cutoffs.reviewed, cutoffs.patients)
    return (
        f"{rule(cutoffs)}, and review {100 * cutoffs.reviewed:.0f} in 100 "
        f"(95% interval {low:.0f} to {high:.0f})."
    )


def _is_same_source(origin: Origin, met: Origin) -> bool:
    if origin.model:
        return origin.model == met.model
    if origin.is_pooled:
        return met.is_pooled or (met.run is not None and met.run == origin.run)
    is_column = not met.model and not met.is_pooled
    return is_column and str(origin.column).casefold() == str(met.column).casefold()


def _limits(cutoffs: Cutoffs) -> str:
    fates = "{} patients have any row {}" if cutoffs.grouped else "{}s are {}"
    limits = [
        f"at most {100 * limit:g}% of the {fates.format(kind, fate)}"
        for cutoff, limit, kind, fate in (
            (cutoffs.low, cutoffs.missed, "positive", "cleared"),
            (cutoffs.high, cutoffs.false_alarm, "negative", "flagged"),
        )
        if cutoff is not None and limit is not None
    ]
    among = ", among patients followed to the horizon"
    has_horizon = cutoffs.origin and cutoffs.origin.censored is not None
    return ", and ".join(limits) + (among if limits and has_horizon else "")


def _conditions(cutoffs: Cutoffs, origin: Origin) -> list[str]:
    source = (
        "the model did not train on them"
        if origin.model
        else f"{origin} always comes from one fixed model that did not train on them"
    )
    lines = [
        f"This rests on {cutoffs.positives:,} positive and {cutoffs.negatives:,} negative "
        f"patients. It holds for patients like these, if {source}, and the limits were chosen "
        "beforehand. It says nothing of another site, or of any subgroup."
    ]
    if origin.censored is not None:
        lines.append(
            f"Of the cohort, {origin.censored:.1%} were censored before the horizon and left out, "
            "and nothing is promised for patients like them."
        )
    return lines


def _rounded(value: float, direction: str) -> str:
    """To three decimals, or to two digits of the distance from 0 or 1 if that is finer."""
    distance = min(value, 1 - value)
    decimals = max(3, 1 - math.floor(math.log10(distance))) if distance > 0 else 3
    context = Context(rounding=direction)
    step = context.create_decimal(1).scaleb(-decimals)
    return f"{context.quantize(context.create_decimal(repr(value)), step):f}"
