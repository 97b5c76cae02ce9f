"""The columns that a list adds, and reading from them, or from a file's stamp, what made it."""

import re
from typing import Any

import numpy as np

from deferlab.checks import Flags, Floats
from deferlab.errors import InputError, listing
from deferlab.files.table import Table
from deferlab.predictions import Predictions
from deferlab.selective.cutoffs import REVIEW, Cutoffs
from deferlab.selective.origin import Origin

NOTE, RULE = "deferlab_note", "deferlab_rule"
# Whether the model trained on a row: a column of the workflow's files, and a note in a list.
TRAINED, _TRAINING_NOTE = "trained_on", "training row"


def scores(scored: Predictions) -> dict[str, Any]:
    variance = scored.scores["variance"]
    return {"probability": scored.p, "variance": variance, "predicted": scored.predicted}


def decisions(cutoffs: Cutoffs, p: Floats) -> dict[str, Any]:
    decision = cutoffs.decide(p)
    return {"decision": decision, "deferred": decision == REVIEW}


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
    if table.has(RULE) and header == _last_added(table, "probability"):
        if table.has(NOTE):
            is_trained = table.text(NOTE).str.match(f"{_TRAINING_NOTE}(;|$)").to_numpy()
        return Origin(header, model=_id(table, "model"), run=_id(table, "run")), is_trained
    # A pooled file that was saved in another format has lost its stamp. This guess can only
    # withhold a guarantee.
    return Origin(header, is_pooled=header == "mean" and table.has("n_predictions")), is_trained


def _last_added(table: Table, name: str) -> str | None:
    """An added column takes a prefix if the file has one of that name already."""
    found = [header for header in table.cells if re.fullmatch(f"(deferlab_)*{name}", header)]
    return max(found, key=len, default=None)


def _id(table: Table, name: str) -> str | None:
    ids = table.text(RULE).drop_duplicates().str.extract(rf"\b{name}=(\w+)")[0].drop_duplicates()
    if ids.count() > 1:
        raise InputError(
            f"{table.source} joins the lists of several {name}s, {listing(ids.dropna())}: score "
            "all its patients again with one model"
        )
    return None if ids.hasnans else ids.iloc[0]
