"""The columns that a list adds, and reading from them, or from a file's stamp, what made it."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab.checks import Flags, Floats
from deferlab.errors import InputError, listing
from deferlab.files.table import Table
from deferlab.predictions import Predictions
from deferlab.rows import row_hashes, short_digest
from deferlab.selective.cutoffs import CLEAR, FLAG, REVIEW, Cutoffs
from deferlab.selective.origin import Origin
from deferlab.triage.promise import promise, rule

NOTE, RULE, AUDIT = "deferlab_note", "deferlab_rule", "deferlab_audit"
# Whether the model trained on a row: a column of the workflow's files, and a note in a list.
TRAINED, _TRAINING_NOTE = "trained_on", "training row"


def scores(scored: Predictions) -> dict[str, Any]:
    variance = scored.scores["variance"]
    return {"probability": scored.p, "variance": variance, "predicted": scored.predicted}


def levels_in(table: Table, cutoffs: Cutoffs) -> pd.Series | None:
    """Read each patient's level, if the cut-offs differ by subgroup."""
    if not cutoffs.by:
        return None
    if table.stores_numbers(cutoffs.by):
        return table.numbers(cutoffs.by)
    return table.text(cutoffs.by)


def decisions(cutoffs: Cutoffs, p: Floats, table: Table) -> tuple[dict[str, Any], list[str]]:
    """The columns, and a warning if some patients' subgroup has no cut-offs."""
    level = levels_in(table, cutoffs)
    decision = cutoffs.decide(p, level)
    warnings = []
    if others := cutoffs.is_unseen(level, len(p)).sum():
        warnings.append(
            f"{others:,} patients go to review, because their {cutoffs.by} is blank, or is none of "
            f"{listing(cutoffs.pairs)}."
        )
    return {"decision": decision, "deferred": decision == REVIEW}, warnings


def _audit(table: Table, decision: ArrayLike, share: float) -> dict[str, Any]:
    """Whom to follow up: each cleared patient by a draw that the list seeds, and all the rest."""
    hashes = row_hashes(table.cells.astype(str))
    rng = np.random.default_rng(int(short_digest(np.sort(hashes)), 16))
    is_drawn = rng.random(len(hashes))[hashes.argsort(kind="stable").argsort()] < share
    is_followed = is_drawn | np.not_equal(decision, CLEAR)
    return {AUDIT: np.where(is_followed, f"follow up (q={share})", f"not drawn (q={share})")}


def audit_of(table: Table) -> tuple[pd.Series, pd.Series]:
    """The share that was drawn, and who is followed up."""
    parts = table.required(AUDIT).str.extract(r"^(follow up|not drawn) \(q=([\d.e-]+)\)$")
    if (is_odd := parts[0].isna()).any():
        raise table.error(is_odd.idxmax(), AUDIT, "this is not as deferlab wrote it")
    return parts[1].astype(float), parts[0] == "follow up"


def labels(
    origin: Origin, cutoffs: Cutoffs | None, scored: Predictions | None = None
) -> dict[str, Any]:
    """The IDs of the rule and, for a model's own scores, each patient's note."""
    ids = {"model": origin.model, "run": origin.run, "cutoffs": cutoffs and cutoffs.id}
    rule = {RULE: " ".join(f"{name}={value}" for name, value in ids.items() if value)}
    if scored is None:
        return rule
    notes = scored.scores[NOTE]
    marked = np.where(notes == "", _TRAINING_NOTE, f"{_TRAINING_NOTE}; " + notes)
    return {NOTE: np.where(scored.scores[TRAINED], marked, notes), **rule}


def origin_of(table: Table, column: str) -> tuple[Origin, Flags]:
    """What made a column of probabilities, and which rows are known to have trained it."""
    header, stamp = table.find(column), table.stamp
    is_trained = np.zeros(len(table.cells), bool)
    if stamp and header == "mean":
        is_pooled = table.has("n_predictions")
        cohort, model, run = (stamp.get(key) for key in ("name", "model", "run"))
        origin = Origin(header, cohort, model, run, is_pooled, stamp.get("censored"))
        return origin, table.cells[TRAINED].to_numpy(bool) if table.has(TRAINED) else is_trained
    if table.has(RULE) and header == last_added(table, "probability"):
        if table.has(NOTE):
            is_trained = table.text(NOTE).str.match(f"{_TRAINING_NOTE}(;|$)").to_numpy()
        return Origin(header, model=_id(table, "model"), run=_id(table, "run")), is_trained
    # A pooled file that was saved in another format has lost its stamp. This guess can only
    # withhold a guarantee.
    return Origin(header, is_pooled=header == "mean" and table.has("n_predictions")), is_trained


def last_added(table: Table, name: str) -> str | None:
    """An added column takes a prefix if the file has one of that name already."""
    found = [h for h in table.cells if re.fullmatch(f"(deferlab_)*{name}", h, re.IGNORECASE)]
    return max(found, key=len, default=None)


def _id(table: Table, name: str) -> str | None:
    ids = table.text(RULE).drop_duplicates().str.extract(rf"\b{name}=(\w+)")[0].drop_duplicates()
    if ids.count() > 1:
        raise InputError(
            f"{table.source} joins the lists of several {name}s, {listing(ids.dropna())}: score "
            "all its patients again with one model"
        )
    return None if ids.hasnans else ids.iloc[0]


def decide(
    cutoffs: Cutoffs, table: Table, p: Floats, met: Origin, is_trained: Flags, audited: float | None
) -> tuple[dict[str, Any], list[str], list[str]]:
    """A list's columns, and the lines and the warnings that go with it."""
    promised, doubts = promise(cutoffs, met, is_trained.sum())
    columns, unseen = decisions(cutoffs, p, table)
    cleared, flagged, reviewed = ((columns["decision"] == f).sum() for f in (CLEAR, FLAG, REVIEW))
    counts = f"{cleared:,} are cleared, {flagged:,} are flagged and {reviewed:,} go to review"
    lines = [
        f"{rule(cutoffs)}, and review the rest.",
        *promised,
        f"Of {len(p):,} patients, {counts}.",
    ]
    if audited:
        columns |= _audit(table, columns["decision"], audited)
        lines.append(f"{AUDIT} marks whom to follow up: a draw of the cleared, and all others.")
    return columns, lines, [*doubts, *cutoffs.closed_exits(), *unseen]
