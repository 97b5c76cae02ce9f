"""Whether some patients show that a limit held."""

from collections.abc import Sequence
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


def judge_limit(
    n_wrong: int, n_patients: int, *, limit: float, has_cutoff: bool
) -> Verdict:
    """Compare an observed error rate with its limit, by the rate's 95% interval."""
    if n_patients == 0:
        return Verdict.NOT_TESTED
    if not has_cutoff:
        # A rule that can clear no one misses no one.
        return Verdict.KEPT
    low, high = share_interval(n_wrong / n_patients, n_patients)
    if low > limit:
        return Verdict.BROKEN
    if high < limit:
        return Verdict.KEPT
    return Verdict.NOT_SETTLED


def why_refused(broken_limits: Sequence[str]) -> str:
    """Say why a rule that broke these limits on the external patients makes no list."""
    named = " and on ".join(LIMIT_NAMES[name] for name in broken_limits)
    return (
        f"This rule broke its limit on {named} for the external patients, so it makes "
        "no list. Add that site's patients to the cohort and fit again, or fit without "
        "them, and use the rule at the other sites alone."
    )
