"""What `triage` and `predict` share: a list of decisions made with cut-offs."""

from typing import Any

from deferlab.checks import Floats
from deferlab.report.cutoffs import promise, rule
from deferlab.selective.cutoffs import CLEAR, FLAG, REVIEW, Cutoffs


def decide(cutoffs: Cutoffs, p: Floats) -> tuple[dict[str, Any], list[str]]:
    """The list's added columns, and the lines that sum them up."""
    decision = cutoffs.decide(p)
    cleared, flagged, reviewed = ((decision == fate).sum() for fate in (CLEAR, FLAG, REVIEW))
    lines = [
        f"{rule(cutoffs)}, and review the rest. {promise(cutoffs)}".strip(),
        f"Of {len(p):,} patients, {cleared:,} are cleared, {flagged:,} are flagged and "
        f"{reviewed:,} go to review.",
    ]
    return {"decision": decision, "deferred": decision == REVIEW}, lines
