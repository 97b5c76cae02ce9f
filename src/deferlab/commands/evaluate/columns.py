"""The columns that `evaluate` is given, as models and added methods."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from deferlab.checks import Floats
from deferlab.commands import inputs
from deferlab.errors import InputError, listing
from deferlab.files.predictions import probabilities
from deferlab.files.table import Table, folded
from deferlab.predictions import Predictions, binary_c_sum
from deferlab.selective.methods import RESERVED, Method


class Columns(NamedTuple):
    outcome: inputs.OutcomeColumn
    probabilities: Sequence[str]
    # Patterns, such as `seed*`.
    members: Sequence[str]
    scores: Sequence[str]
    by: Sequence[str]
    group: str | None


def read_models(
    table: Table, columns: Columns, tau: float | None
) -> tuple[dict[str, Predictions], Sequence[str]]:
    """Each model's predictions, and the notes on how they were read."""
    by_model = {table.find(name): probabilities(table, name) for name in columns.probabilities}
    y, notes = columns.outcome.read(table)
    scores = {}
    if headers := _member_columns(table, columns):
        members = np.column_stack([probabilities(table, header) for header in headers])
        mean, variance = members.mean(axis=1), members.var(axis=1, ddof=1)
        c_sum = binary_c_sum(mean, variance, np.full(len(y), len(headers)))
        scores = {"variance": variance, "c_sum": c_sum}
        by_model = by_model or {"mean": mean}
        notes = (*notes, f"The {len(headers)} members are {listing(headers)}.")
    fields = {
        "scores": scores,
        "groups": table.groups(columns.group) if columns.group else None,
        "subgroups": {table.find(name): table.subgroups(name) for name in columns.by},
    }
    tau = y.mean() if tau is None else tau
    return {name: Predictions.binary(p, tau, y, **fields) for name, p in by_model.items()}, notes


def _member_columns(table: Table, columns: Columns) -> list[str]:
    headers, found = list(table.cells.columns), []
    for pattern in columns.members:
        matches = [
            header
            for header in headers
            if header == pattern or fnmatchcase(folded(header), folded(pattern))
        ]
        if not matches:
            raise InputError(
                f"{table.source} has no column like {pattern!r}; its columns are {listing(headers)}"
            )
        found += [header for header in matches if header not in found]
    roles = [columns.outcome.name, *columns.scores, *columns.by, *filter(None, [columns.group])]
    if taken := [header for header in found if header in map(table.find, roles)]:
        raise InputError(f"--members also matches {listing(taken)}: narrow the pattern")
    if len(found) == 1:
        raise InputError(f"--members matches only {found[0]!r}, and a variance needs two columns")
    return found


def added_methods(table: Table, columns: Columns, cases: Predictions) -> list[Method]:
    """The members' variance and each of the user's scores, in one queue and with CCR."""
    scores: dict[str, Floats] = {"variance": cases.scores["variance"]} if columns.members else {}
    taken = {*RESERVED, *scores}
    for header in dict.fromkeys(map(table.find, columns.scores)):
        values = table.numbers(header)
        table.refuse_missing(values, header)
        is_taken = {header, f"{header}_ccr"} & taken
        scores[f"{header} (column)" if is_taken else header] = values.to_numpy()
        taken |= {header, f"{header}_ccr"}
    return [
        method
        for name, values in scores.items()
        for method in (Method(name, values), Method(f"{name}_ccr", values, True, f"{name} + CCR"))
    ]
