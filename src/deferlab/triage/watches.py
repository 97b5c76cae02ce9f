"""What the monitor watches: the limits or, with no outcomes, the shares decided."""

import math
from collections.abc import Iterator

import numpy as np

from deferlab.errors import InputError
from deferlab.selective.cutoffs import Pair
from deferlab.selective.cutoffs_parts import CLEAR, FLAG
from deferlab.triage.evidence import Visits, Watch


def limits_to_watch(pair: Pair, visits: Visits) -> Iterator[Watch]:
    """Yield a watch for each limit that the pair could break."""
    for measure, limit, wrong, label in (
        ("missed", pair.asked.missed, CLEAR, 1),
        ("false_alarm", pair.asked.false_alarm, FLAG, 0),
    ):
        if limit is not None and limit < 1:
            yield Watch(
                measure,
                limit,
                alarm_at=1 / pair.asked.risk,
                is_hit=visits.decision == wrong,
                is_watched=visits.is_followed & (visits.y == label),
                is_blank=visits.is_followed & np.isnan(visits.y),
            )


def shares_to_watch(pair: Pair, visits: Visits, is_pooled: bool) -> Iterator[Watch]:
    """Yield watches for a rise or a fall in the shares cleared and flagged.

    Each limit is the stored share plus the margin of Dvoretzky, Kiefer and Wolfowitz,
    sqrt(ln(4 / risk) / (2 n)) for n patients. The margin takes half of the risk, and
    the four watches share the other half. Cut-offs without exact shares are refused.
    """
    if is_pooled or pair.basis.cleared is None or pair.basis.flagged is None:
        raise InputError(
            "with no outcomes, only exact cut-offs that record their shares can be "
            "monitored: give the outcomes, or set the cut-offs again on one fixed model"
        )
    risk = pair.asked.total_risk
    margin = math.sqrt(math.log(4 / risk) / (2 * pair.basis.patients))
    everyone = np.ones(len(visits.decision), bool)
    for measure, share, is_hit in (
        ("cleared", pair.basis.cleared, visits.decision == CLEAR),
        ("not_cleared", 1 - pair.basis.cleared, visits.decision != CLEAR),
        ("flagged", pair.basis.flagged, visits.decision == FLAG),
        ("not_flagged", 1 - pair.basis.flagged, visits.decision != FLAG),
    ):
        if share + margin < 1:
            yield Watch(
                measure,
                share + margin,
                alarm_at=8 / risk,
                is_hit=is_hit,
                is_watched=everyone,
                is_blank=~everyone,
            )
