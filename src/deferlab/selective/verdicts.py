"""Whether some patients show that a limit held."""

from enum import StrEnum

from deferlab.selective.intervals import share_interval

# What each limit is a limit on, by its key in the cut-offs.
LIMIT_NAMES = {"missed": "the missed", "false_alarm": "false alarms"}


class Verdict(StrEnum):
    """What some patients show of one limit. The gravest comes first."""

    BROKEN = "broken"
    NOT_SETTLED = "not settled"
    NOT_TESTED = "not yet tested"
    KEPT = "kept"


def judge_limit(n_wrong: int, n_patients: int, *, limit: float, exit_is_open: bool) -> Verdict:
    """Compare an observed error rate with its limit, by the rate's 95% interval."""
    if n_patients == 0:
        return Verdict.NOT_TESTED
    if not exit_is_open:
        # A rule that can clear no one misses no one.
        return Verdict.KEPT
    low, high = share_interval(n_wrong / n_patients, n_patients)
    if low > limit:
        return Verdict.BROKEN
    if high < limit:
        return Verdict.KEPT
    return Verdict.NOT_SETTLED
