"""The columns that `evaluate` is given, as models and added methods."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from deferlab.checks import Floats
from deferlab.errors import InputError, listing
from deferlab.files.classes import matching
from deferlab.files.horizons import read_outcome
from deferlab.files.outcomes import Outcome, OutcomeColumn
from deferlab.files.predictions import probabilities
from deferlab.files.table import Table
from deferlab.predictions import Predictions, binary_c_sum
from deferlab.selective.cutoffs import UNFAMILIAR
from deferlab.selective.methods import RESERVED, Method
from deferlab.triage.list_reading import unfamiliar_rows


class Columns(NamedTuple):
    """The roles that a user gave to the columns of a file of predictions."""

    outcome: OutcomeColumn
    probabilities: Sequence[str]
    # Patterns, such as `seed*`.
    members: Sequence[str]
    scores: Sequence[str]
    by: Sequence[str]
    group: str | None
    # Patterns for each class's probability, and the critical classes, as in `2,3`.
    classes: Sequence[str] = ()
    critical: str | None = None
    # With these, the outcome says whether each answer was right.
    confidences: Sequence[str] = ()


def read_labelled(table: Table, columns: Columns) -> tuple[Table, Outcome]:
    """Read the outcomes. With a horizon, also narrow the table to a fair sample of its
    rows.
    """
    risks = {
        table.find(name): probabilities(table, name) for name in columns.probabilities
    }
    if columns.outcome.time and not risks:
        members = [
            probabilities(table, header) for header in _member_columns(table, columns)
        ]
        risks = {"the members' mean": np.mean(members, axis=0)}
    return read_outcome(
        table, columns.outcome, risks=risks, by=columns.by, group=columns.group
    )


def read_models(
    table: Table, columns: Columns, outcome: Outcome, tau: float | None
) -> tuple[dict[str, Predictions], Sequence[str]]:
    """Read each model's predictions, with notes on how they were read."""
    by_model = {
        table.find(name): probabilities(table, name) for name in columns.probabilities
    }
    y = outcome.label.to_numpy()
    notes = outcome.notes
    scores: dict[str, Any] = {}
    if headers := _member_columns(table, columns):
        members = np.column_stack([probabilities(table, header) for header in headers])
        mean = members.mean(axis=1)
        variance = members.var(axis=1, ddof=1)
        c_sum = binary_c_sum(mean, variance, np.full(len(y), len(headers)))
        scores = {"variance": variance, "c_sum": c_sum}
        by_model = by_model or {"mean": mean}
        notes = (*notes, f"The {len(headers)} members are {listing(headers)}.")
    if table.has(UNFAMILIAR):
        scores[UNFAMILIAR] = unfamiliar_rows(table)
    fields = {"scores": scores, **patients_in(table, columns)}
    tau = y.mean() if tau is None else tau
    return {
        name: Predictions.binary(p, tau, y, **fields) for name, p in by_model.items()
    }, notes


def patients_in(table: Table, columns: Columns) -> dict[str, Any]:
    """Read the `groups` and the `subgroups` that a `Predictions` takes."""
    return {
        "groups": table.groups(columns.group) if columns.group else None,
        "subgroups": {table.find(name): table.subgroups(name) for name in columns.by},
    }


def numbers_in(table: Table, names: Sequence[str]) -> dict[str, Floats]:
    """Read some columns of numbers by their headers. A blank is refused."""
    found = {header: table.numbers(header) for header in map(table.find, names)}
    for header, values in found.items():
        table.refuse_missing(values, header)
    return {header: values.to_numpy() for header, values in found.items()}


def _member_columns(table: Table, columns: Columns) -> list[str]:
    found = list(matching(table, columns.members))
    roles = [
        columns.outcome.name,
        *columns.scores,
        *columns.by,
        *filter(None, [columns.group]),
    ]
    if taken := [header for header in found if header in map(table.find, roles)]:
        raise InputError(f"--members also matches {listing(taken)}: narrow the pattern")
    if len(found) == 1:
        raise InputError(
            f"--members matches only {found[0]!r}, and a variance needs two columns"
        )
    return found


def added_methods(table: Table, columns: Columns) -> list[Method]:
    """Make methods of the members' variance and of each score, with and without CCR."""
    scores: dict[str, Floats | str] = (
        {"variance": "variance"} if columns.members else {}
    )
    taken = {*RESERVED, *scores}
    for header, values in numbers_in(table, columns.scores).items():
        is_taken = {header, f"{header}_ccr"} & taken
        scores[f"{header} (column)" if is_taken else header] = values
        taken |= {header, f"{header}_ccr"}
    methods = []
    for name, score in scores.items():
        methods.append(Method(name, score))
        methods.append(
            Method(f"{name}_ccr", score, class_conditioned=True, label=f"{name} + CCR")
        )
    return methods
