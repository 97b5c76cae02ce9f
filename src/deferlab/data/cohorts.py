"""A cohort's config entry, built into a data set. Ours and a user's take this one route."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deferlab.config.cohort import Cohort
from deferlab.data import adni, survset
from deferlab.data.dataset import Dataset
from deferlab.data.features import encoded_width, feature, feature_warnings, is_row_number
from deferlab.errors import InputError, listing
from deferlab.files import outcomes
from deferlab.files.outcomes import Outcome
from deferlab.files.reading import read_table
from deferlab.files.table import Table

MAX_ROWS, MAX_ENCODED_COLUMNS, MAX_CLASSES = 100_000, 2_000, 50
# The stored data set has columns of these names.
_RESERVED = ("label", "id", "group")


def build_cohort(entry: Cohort) -> Dataset:
    if entry.adni:
        return from_table(
            adni.conversion_table(entry.adni, entry.encoding), entry.model_copy(update=adni.COLUMNS)
        )
    if entry.survset:
        return from_survset(*survset.load(entry.survset), entry)
    table = read_table(str(entry.file), entry.roles, MAX_ROWS, entry.sheet, entry.encoding)
    return from_table(table, entry)


def from_survset(table: Table, factors: list[str], entry: Cohort) -> Dataset:
    changes: dict[str, Any] = {"categorical": factors + entry.categorical}
    if table.has("pid"):
        changes |= {"group": entry.group or "pid", "drop": [*entry.drop, "pid"]}
        note = f"A patient has several rows, which are kept together by {changes['group']}."
        table = replace(table, notes=(note,))
    return from_table(table, entry.model_copy(update=changes))


def from_table(table: Table, entry: Cohort) -> Dataset:
    # Before any cell is read. A few columns may yet go, as row numbers or as mostly missing.
    _check_width(table, len(table.cells.columns) - len(entry.drop) - len(entry.roles), allowance=4)
    codes = _missing_codes(table, entry)
    outcome = _outcome(table, entry, codes)
    label = outcome.label
    counts = np.bincount(label, minlength=len(outcome.classes))
    if len(counts) > MAX_CLASSES or len(counts) < 2 or not counts.all():
        held = listing(f"{name}: {n}" for name, n in zip(outcome.classes, counts, strict=True))
        raise InputError(
            f"{table.source} needs 2 to {MAX_CLASSES} classes with cases, and has {held}"
        )

    included = replace(table, cells=table.cells.loc[label.index])
    features, notes = _features(included, entry, codes)
    described = [entry.description.rstrip(".") + "."] if entry.description else []
    renamed = {name: f"{name} (feature)" for name in _RESERVED}
    return Dataset(
        name=entry.name,
        features=features.rename(columns=renamed).set_axis(_ids(included, entry)),
        label=label.to_numpy(),
        tau=entry.tau or float((label > 0).mean()),
        classes=outcome.classes,
        groups=included.groups(entry.group) if entry.group else None,
        notes=(*described, *table.notes, *outcome.notes, *notes),
        warnings=tuple(feature_warnings(features, label)),
        critical=_critical(table, entry, outcome),
    )


def _missing_codes(table: Table, entry: Cohort) -> dict[str, list[Any]]:
    """A map gives codes per column, and a list is for every column."""
    if isinstance(entry.missing, Mapping):
        return {table.find(name): codes for name, codes in entry.missing.items()}
    return {name: list(entry.missing) for name in table.cells.columns}


def _outcome(table: Table, entry: Cohort, codes: Mapping[str, list[Any]]) -> Outcome:
    def missing(column: str) -> list[Any]:
        return codes.get(table.find(column), [])

    column, labels = str(entry.outcome or entry.event), (entry.positive, entry.negative)
    if entry.time:
        event = outcomes.binary(table, column, *labels, missing(column), rest_is_negative=True)
        return outcomes.by_horizon(table, entry.time, event, entry.horizon, missing(entry.time))
    if entry.critical:
        return outcomes.graded(table, column, missing(column))
    return outcomes.binary(table, column, *labels, missing(column))


def _features(
    table: Table, entry: Cohort, codes: Mapping[str, list[Any]]
) -> tuple[pd.DataFrame, list[str]]:
    left_out = {header for name in entry.roles + entry.drop for header in table.find_all(name)}
    categorical = {table.find(name) for name in entry.categorical}
    names = [name for name in table.cells.columns if name not in left_out]
    row_numbers = [name for name in names if name not in categorical and is_row_number(table, name)]
    columns, sparse = {}, []
    for name in table.each([name for name in names if name not in row_numbers]):
        if 2 * table.text(name, codes.get(name, [])).count() < len(table.cells):
            sparse.append(name)
        else:
            columns[name] = feature(table, name, codes.get(name, []), name in categorical)
    if not columns:
        raise InputError(f"{table.source} has no feature columns left to train on")
    features = pd.DataFrame(columns)
    _check_width(table, encoded_width(features))

    notes = [f"Dropped as more than half missing: {', '.join(sparse)}."] if sparse else []
    if row_numbers:
        notes.append(f"Left out as the row number: {', '.join(row_numbers)}.")
    if n_missing := features.isna().to_numpy().sum():
        notes.append(f"{n_missing} missing cells are filled within each fold, by median or mode.")
    return features, notes


def _check_width(table: Table, width: int, allowance: int = 0) -> None:
    if width > MAX_ENCODED_COLUMNS + allowance:
        raise InputError(
            f"{table.source} has at least {width:,} columns after one-hot encoding, and the limit "
            f"is {MAX_ENCODED_COLUMNS:,}: list some under `drop`"
        )


def _ids(table: Table, entry: Cohort) -> pd.Index:
    if not entry.id:
        return pd.Index(table.cells.index)
    ids = table.required(entry.id)
    if not entry.group and (repeated := ids.duplicated()).any():
        cause = (
            f"{ids[repeated].iloc[0]!r} is repeated; name `group` to keep a patient's rows together"
        )
        raise table.error(repeated.idxmax(), entry.id, cause)
    return pd.Index(ids)


def _critical(table: Table, entry: Cohort, outcome: Outcome) -> tuple[int, ...]:
    """Critical classes are the outcome's values or, with horizons, grades counted from 0."""
    names = outcome.classes if entry.outcome else tuple(map(str, range(len(outcome.classes))))
    keys = {table.key(label) for label in entry.critical}
    if not keys < set(map(table.key, names)):
        raise InputError(
            f"critical must be some, not all, of {listing(names)}, but is {listing(sorted(keys))}"
        )
    return tuple(k for k, name in enumerate(names) if table.key(name) in keys)
