"""What `triage` and `predict` share: a list of decisions made with cut-offs."""

from typing import Any, NamedTuple

from deferlab.checks import Flags, Floats
from deferlab.selective.cutoffs import CLEAR, FLAG, REVIEW, Cutoffs
from deferlab.selective.guarantee import promise, rule
from deferlab.selective.lists import decisions
from deferlab.selective.origin import Origin


class Decided(NamedTuple):
    columns: dict[str, Any]
    lines: list[str]
    warnings: list[str]


def decide(cutoffs: Cutoffs, p: Floats, origin: Origin, is_trained: Flags) -> Decided:
    promised, doubts = promise(cutoffs, origin, is_trained.sum())
    columns = decisions(cutoffs, p)
    cleared, flagged, reviewed = ((columns["decision"] == f).sum() for f in (CLEAR, FLAG, REVIEW))
    lines = [
        f"{rule(cutoffs)}, and review the rest.",
        *promised,
        f"Of {len(p):,} patients, {cleared:,} are cleared, {flagged:,} are flagged and "
        f"{reviewed:,} go to review.",
    ]
    return Decided(columns, lines, [*doubts, *cutoffs.closed_exits()])
