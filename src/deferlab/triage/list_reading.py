"""Reading back from a list, or from a file of the workflow's, what made it."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab.checks import Flags
from deferlab.errors import InputError, listing
from deferlab.files.predictions import probabilities
from deferlab.files.table import Table
from deferlab.follow_up.sample import Censoring
from deferlab.selective.cutoffs import UNFAMILIAR, Cutoffs
from deferlab.selective.origin import Origin
from deferlab.triage.lists import (
    ACCEPTED,
    AUDIT,
    NOTE,
    RULE,
    TRAINED,
    TRAINING_NOTE,
    Risks,
    predicted_class,
)


def read_risks(table: Table, columns: Sequence[str]) -> Risks:
    """Read the sum of some columns of probabilities, and what the file says of their
    source.
    """
    p = np.sum([probabilities(table, column) for column in columns], axis=0).clip(max=1)
    origin, is_trained = _origin_of(table, columns[0])
    if len(columns) > 1:
        origin = replace(origin, column=" + ".join(map(table.find, columns)))
    is_accepted = table.has(RULE) and table.text(RULE).str.contains(ACCEPTED).any()
    return Risks(
        p,
        origin,
        is_trained=is_trained,
        is_unfamiliar=unfamiliar_rows(table),
        is_accepted=bool(is_accepted),
    )


def unfamiliar_rows(table: Table) -> Flags:
    """Mark the patients whom the model that scored this file did not know."""
    if not table.has(UNFAMILIAR):
        return np.zeros(len(table.cells), bool)
    return table.text(UNFAMILIAR).notna().to_numpy()


def training_rows(table: Table) -> Flags:
    """Mark the rows that a list, or the workflow, says trained the model."""
    if table.has(NOTE):
        return table.text(NOTE).str.match(f"{TRAINING_NOTE}(;|$)").to_numpy()
    if table.has(TRAINED) and table.has("mean"):
        return table.keys(TRAINED).eq("true").to_numpy()
    return np.zeros(len(table.cells), bool)


def columns_decided_from(table: Table, cutoffs: Cutoffs) -> list[str]:
    """Name the columns whose sum gave a list's decisions.

    Give none if the list lacks them.
    """
    label = table.required(RULE).iloc[0] if table.has(RULE) else ""
    columns: Sequence[str | None]
    if recorded := re.search(r'column=(".*")', label):
        columns = [json.loads(recorded[1])]
    elif "model=" in label and last_added(table, "probability"):
        columns = [last_added(table, "probability")]
    else:
        columns = cutoffs.provenance.summed or [
            cutoffs.provenance.origin.column if cutoffs.provenance.origin else None
        ]
    present = [column for column in columns if column and table.has(column)]
    return present if len(present) == len(columns) else []


def audit_of(table: Table) -> tuple[pd.Series, pd.Series]:
    """Read the share of the cleared that was drawn, and who is followed up."""
    parts = table.required(AUDIT).str.extract(
        r"^(follow up|not drawn) \(q=([\d.e-]+)\)$"
    )
    if (is_odd := parts[0].isna()).any():
        raise table.error(is_odd.idxmax(), AUDIT, "this is not as deferlab wrote it")
    return parts[1].astype(float), parts[0] == "follow up"


def last_added(table: Table, name: str) -> str | None:
    """Find a column that a list added, which took a prefix if the file had one of that
    name.
    """
    found = [
        h for h in table.cells if re.fullmatch(f"(deferlab_)*{name}", h, re.IGNORECASE)
    ]
    return max(found, key=len, default=None)


def _origin_of(table: Table, column: str) -> tuple[Origin, Flags]:
    """Say what made a column of probabilities, and which rows trained it."""
    header = table.find(column)
    metadata = table.metadata
    is_trained = np.zeros(len(table.cells), bool)
    if metadata and header == "mean":
        is_pooled = table.has("n_predictions")
        origin = Origin(
            header,
            cohort=metadata.get("name"),
            model=metadata.get("model"),
            run=metadata.get("run"),
            is_pooled=is_pooled,
            censored=metadata.get("censored"),
            censoring=Censoring.from_record(metadata.get("censoring")),
        )
        return origin, table.cells[TRAINED].to_numpy(bool) if table.has(
            TRAINED
        ) else is_trained
    if table.has(RULE) and header == last_added(table, "probability"):
        origin = Origin(header, model=_id(table, "model"), run=_id(table, "run"))
        return origin, training_rows(table)
    # A pooled file that was saved in another format has lost its metadata. This guess
    # can only withhold a guarantee.
    return Origin(
        header, is_pooled=header == "mean" and table.has("n_predictions")
    ), is_trained


def _id(table: Table, name: str) -> str | None:
    ids = (
        table.text(RULE)
        .drop_duplicates()
        .str.extract(rf"\b{name}=(\w+)")[0]
        .drop_duplicates()
    )
    if ids.count() > 1:
        raise InputError(
            f"{table.source} joins the lists of several {name}s, "
            f"{listing(ids.dropna())}: score all its patients again with one model"
        )
    return None if ids.hasnans else ids.iloc[0]


def with_predicted(table: Table, decision: ArrayLike) -> Table:
    """Bring a model's own column `predicted` in line with the first decisions made from
    it.
    """
    column = last_added(table, "predicted")
    if not column or table.has(column.removesuffix("predicted") + "decision"):
        return table
    predicted = predicted_class(decision, table.numbers(column))
    return replace(
        table, cells=table.cells.assign(**{column: pd.array(predicted, "Int64")})
    )
