"""Whether a list's decisions are still the rule's, and not a clinician's or a
spreadsheet's.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from deferlab.checks import Flags, Floats, rounding_of
from deferlab.errors import InputError
from deferlab.files.predictions import probabilities
from deferlab.files.table import Table
from deferlab.selective.cutoffs import Cutoffs, review_unfamiliar
from deferlab.selective.cutoffs_parts import CLEAR, FLAG, REVIEW
from deferlab.triage.list_reading import columns_decided_from, unfamiliar_rows
from deferlab.triage.lists import levels_in

_RANKS = {CLEAR: 0, REVIEW: 1, FLAG: 2}


def checked_probabilities(
    table: Table, decision: pd.Series, cutoffs: Cutoffs
) -> Floats | None:
    """Read the probabilities that gave a list's decisions, and refuse a decision that
    differs.

    Give None if the list no longer has them.
    """
    named = columns_decided_from(table, cutoffs)
    if named:
        p, is_misfit = _misfits(table, named, decision=decision, cutoffs=cutoffs)
        if not is_misfit.any():
            return p
    # Lists of earlier releases do not say which column they were made from.
    for header in table.cells.columns.drop_duplicates(keep=False):
        with suppress(InputError):
            if _starts_with_probabilities(table, header):
                other, is_other_misfit = _misfits(
                    table, [header], decision=decision, cutoffs=cutoffs
                )
                if not is_other_misfit.any():
                    return other
    if not named:
        return None
    first = is_misfit.argmax()
    raise table.error(
        decision.index[first],
        str(decision.name),
        f"the rule does not give {decision.iloc[first]!r} to a probability of "
        f"{p[first]:.4g}, and {is_misfit.sum():,} of the {len(p):,} rows differ like "
        "this; give the list as it was written, and keep any overrides in a column of "
        "their own",
    )


def _starts_with_probabilities(table: Table, header: str) -> bool:
    """Look at the first rows alone, so that a long list's other columns are not
    read.
    """
    first = probabilities(
        replace(table, cells=table.cells[[header]].head(1000)), header
    )
    return not np.isin(first, (0, 1)).all()


def _misfits(
    table: Table, columns: list[str], decision: pd.Series, cutoffs: Cutoffs
) -> tuple[Floats, Flags]:
    """Give some columns' sum, and mark the decisions that no rounding of it
    explains.
    """
    parts = [probabilities(table, column) for column in columns]
    p = np.sum(parts, axis=0).clip(max=1)
    room = np.sum([rounding_of(part) for part in parts], axis=0)
    level = levels_in(table, cutoffs)
    is_unfamiliar = unfamiliar_rows(table)

    def rank_at(risk: Floats) -> pd.Series:
        by_risk_alone = cutoffs.decide_by_risk(risk.clip(0, 1), level)
        return pd.Series(review_unfamiliar(by_risk_alone, is_unfamiliar)).map(_RANKS)

    rank = decision.map(_RANKS).to_numpy()
    return p, ((rank < rank_at(p - room)) | (rank > rank_at(p + room))).to_numpy()
