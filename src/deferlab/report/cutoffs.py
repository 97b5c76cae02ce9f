"""Cut-offs and their guarantee, in words."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from scipy.special import betaincinv

from deferlab.report.wording import percent
from deferlab.selective.bootstrap import ALPHA
from deferlab.selective.cutoffs import Cutoffs


def rule(cutoffs: Cutoffs) -> str:
    """Rounded outwards, so that the printed rule keeps the guarantee.

    >>> rule(Cutoffs(0.04778, 0.17211)), rule(Cutoffs(0.00047, None))
    ('Clear below 0.047, flag above 0.173', 'Clear below 0.00047, flag no one')
    """
    low, high = cutoffs.low, cutoffs.high
    clear = "no one" if low is None else f"below {_rounded(low, ROUND_FLOOR)}"
    flag = "no one" if high is None else f"above {_rounded(high, ROUND_CEILING)}"
    return f"Clear {clear}, flag {flag}"


def guarantee(cutoffs: Cutoffs) -> list[str]:
    """The rule, what it promises, and to whom."""
    low, high = _binomial_interval(cutoffs.reviewed, cutoffs.patients)
    lines = [
        f"{rule(cutoffs)}, and review {100 * cutoffs.reviewed:.0f} in 100 "
        f"(95% interval {100 * low:.0f} to {100 * high:.0f})."
    ]
    if promised := promise(cutoffs):
        lines += [
            promised,
            f"This rests on {cutoffs.positives:,} positive and {cutoffs.negatives:,} negative "
            "patients. It holds for patients like these, if the model did not train on them and "
            "the limits were chosen beforehand. It says nothing of another site.",
            "The guarantee is only approximate, because these predictions are cross-validated, "
            "and not those of the one model that will score new patients."
            if cutoffs.approximate
            else "If the predictions are pooled or cross-validated, it is only approximate.",
        ]
    return lines


def promise(cutoffs: Cutoffs) -> str:
    limits = [
        f"at most {percent(limit)} of the {fate}"
        for cutoff, limit, fate in (
            (cutoffs.low, cutoffs.missed, "positives are cleared"),
            (cutoffs.high, cutoffs.false_alarm, "negatives are flagged"),
        )
        if cutoff is not None and limit is not None
    ]
    if not limits or cutoffs.confidence is None:
        return ""
    about = "approximately " if cutoffs.approximate else ""
    return f"With {about}{percent(cutoffs.confidence)} confidence, {', and '.join(limits)}."


def _rounded(value: float, direction: str) -> str:
    """To three decimals, or to two digits of the distance from 0 or 1 if that is finer."""
    distance = min(value, 1 - value)
    decimals = max(3, 1 - math.floor(math.log10(distance))) if distance > 0 else 3
    context = Context(rounding=direction)
    step = context.create_decimal(1).scaleb(-decimals)
    return f"{context.quantize(context.create_decimal(repr(value)), step):f}"


def _binomial_interval(share: float, n: int) -> tuple[float, float]:
    """Clopper and Pearson's. Counting patients and not rows errs on the wide side."""
    k = share * n
    low = betaincinv(k, n - k + 1, ALPHA / 2) if k > 0 else 0
    return low, betaincinv(k + 1, n - k, 1 - ALPHA / 2) if k < n else 1
