"""Making a list: each patient's decision, the columns that record it, and what is said
of it.
"""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab.checks import Flags, Floats
from deferlab.errors import listing
from deferlab.files.table import Table
from deferlab.rows import row_hashes, short_digest
from deferlab.selective.cutoffs import UNFAMILIAR, Cutoffs, review_unfamiliar
from deferlab.selective.cutoffs_parts import CLEAR, FLAG, REVIEW
from deferlab.selective.origin import Origin
from deferlab.selective.umbrella import describe_missing_cutoffs
from deferlab.triage.promise import Promise, instructions, promise

NOTE = "deferlab_note"
RULE = "deferlab_rule"
AUDIT = "deferlab_audit"
# Whether the model trained on a row: a column of the workflow's files, and a note in a
# list.
TRAINED = "trained_on"
TRAINING_NOTE = "training row"
# In `RULE`, the mark of a list that was made although its file is unlike the cohort.
ACCEPTED = "file=accepted"


class Risks(NamedTuple):
    """Some patients' probabilities, with all that is known of where they came from."""

    p: Floats
    origin: Origin
    is_trained: Flags
    # The patients whom the model does not know, and who must therefore not be cleared.
    is_unfamiliar: Flags
    # Whether the user accepted a column that is unlike the cohort's.
    is_accepted: bool = False


class Decided(NamedTuple):
    """The decisions on a list, with the columns, the lines and the warnings that go
    with it.
    """

    columns: dict[str, Any]
    promise: Promise
    lines: list[str]
    warnings: list[str]


def decide(
    cutoffs: Cutoffs, table: Table, risks: Risks, audit: float | None = None
) -> Decided:
    """Clear, flag or review each patient, and with `audit` draw whom to follow up."""
    promised = promise_for(cutoffs, risks)
    level = levels_in(table, cutoffs)
    by_risk_alone = cutoffs.decide(risks.p, level)
    decision = review_unfamiliar(by_risk_alone, risks.is_unfamiliar)
    columns = {"decision": decision, "deferred": decision == REVIEW}
    lines = [instructions(cutoffs), *promised.lines, _counts(decision)]
    if n_guarded := (decision != by_risk_alone).sum():
        lines.append(
            f"Of the reviewed, {n_guarded:,} have a low probability, but the model "
            f"does not know them. {UNFAMILIAR} says why."
        )
    if audit:
        columns[AUDIT] = _draw_audit(table, decision, audit)
        lines.append(
            f"{AUDIT} marks whom to follow up: a draw of the cleared, and all others."
        )
    warnings = [*promised.warnings, *describe_missing_cutoffs(cutoffs)]
    if n_unseen := cutoffs.is_unseen(level, len(decision)).sum():
        warnings.append(
            f"{n_unseen:,} patients go to review, because their {cutoffs.by} is blank, "
            f"or is none of {listing(cutoffs.pairs)}."
        )
    return Decided(columns, promised, lines=lines, warnings=warnings)


def promise_for(cutoffs: Cutoffs, risks: Risks) -> Promise:
    """Say what the cut-offs promise about these probabilities."""
    return promise(
        cutoffs,
        risks.origin,
        trained_on=risks.is_trained.sum(),
        is_accepted=risks.is_accepted,
    )


def predicted_class(decision: ArrayLike, at_tau: ArrayLike) -> np.ndarray:
    """Give 1 for the flagged, 0 for the cleared, and for the reviewed their class at
    tau.
    """
    decision = np.asarray(decision)
    return np.select([decision == FLAG, decision == CLEAR], [1, 0], at_tau)


def with_training_note(notes: np.ndarray, is_trained: Flags) -> np.ndarray:
    """Put the mark of a training row before the notes of the rows that trained the
    model.
    """
    marked = np.where(notes == "", TRAINING_NOTE, f"{TRAINING_NOTE}; " + notes)
    return np.where(is_trained, marked, notes)


def describe_trained(is_trained: Flags) -> str:
    """Say how many rows trained the model, and why that matters."""
    return (
        f"The model was trained on {is_trained.sum():,} of these {len(is_trained):,} "
        "rows, so they make it look better than it is."
    )


def rule_label(
    risks: Risks, cutoffs: Cutoffs | None = None, *, is_guaranteed: bool = False
) -> str:
    """Give the text of `RULE`: the IDs of the rule, and whether the list has no
    guarantee.
    """
    ids = {
        "model": risks.origin.model,
        "run": risks.origin.run,
        "cutoffs": cutoffs and cutoffs.id,
    }
    words = [f"{name}={value}" for name, value in ids.items() if value]
    if risks.is_accepted:
        words.append(ACCEPTED)
    # The monitor checks the decisions against their probabilities, and so must find
    # them.
    is_own_column = (
        cutoffs
        and cutoffs.provenance.origin
        and cutoffs.provenance.origin.column == risks.origin.column
    )
    if cutoffs and not (is_own_column or risks.origin.model):
        words.append(f"column={json.dumps(risks.origin.column, ensure_ascii=False)}")
    if cutoffs and not is_guaranteed:
        words.append("(no guarantee)")
    return " ".join(words)


def levels_in(table: Table, cutoffs: Cutoffs) -> pd.Series | None:
    """Read each patient's level, if the cut-offs differ by subgroup."""
    if not cutoffs.by:
        return None
    if table.stores_numbers(cutoffs.by):
        return table.numbers(cutoffs.by)
    return table.knowing(cutoffs.by, cutoffs.pairs).text(cutoffs.by)


def _counts(decision: np.ndarray) -> str:
    cleared, flagged, reviewed = (
        (decision == each).sum() for each in (CLEAR, FLAG, REVIEW)
    )
    return (
        f"Of {len(decision):,} patients, {cleared:,} are cleared, {flagged:,} are "
        f"flagged and {reviewed:,} go to review."
    )


def _draw_audit(table: Table, decision: ArrayLike, share: float) -> np.ndarray:
    """Mark whom to follow up: each cleared patient by a draw that the list seeds, and
    the rest.
    """
    hashes = row_hashes(table.cells.astype(str))
    rng = np.random.default_rng(int(short_digest(np.sort(hashes)), 16))
    is_drawn = rng.random(len(hashes))[hashes.argsort(kind="stable").argsort()] < share
    is_followed = is_drawn | np.not_equal(decision, CLEAR)
    return np.where(is_followed, f"follow up (q={share})", f"not drawn (q={share})")
