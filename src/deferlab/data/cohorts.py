"""A cohort's config entry, built into a data set. Ours and a user's take this one route."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deferlab.data import adni, outcomes, survset
from deferlab.data.dataset import Dataset
from deferlab.data.entries import Entry, as_list, is_per_class
from deferlab.data.features import encoded_width, feature, leak_warnings
from deferlab.data.outcomes import Outcome
from deferlab.data.reading import read_table
from deferlab.data.table import Table, folded
from deferlab.errors import InputError, listing

MAX_ROWS, MAX_ENCODED_COLUMNS, MAX_CLASSES = 100_000, 2_000, 50
_ROLES = ("outcome", "time", "event", "id", "group")
# The stored data set has columns of these names.
_RESERVED = ("label", "id", "group")


def build_cohort(entry: Entry) -> Dataset:
    _check_keys(entry)
    if "adni" in entry:
        return from_table(adni.conversion_table(**entry["adni"]), {**entry, **adni.COLUMNS})
    if "survset" in entry:
        table, factors = survset.load(entry["survset"])
        return from_table(table, {**entry, "categorical": factors + entry.get("categorical", [])})
    expected = [entry[role] for role in _ROLES if role in entry]
    return from_table(read_table(entry["file"], expected, MAX_ROWS, entry.get("sheet")), entry)


def from_table(table: Table, entry: Entry) -> Dataset:
    _check_width(table, len(table.cells.columns) - len(entry.get("drop", [])) - len(_ROLES))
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
    notes += leak_warnings(features, label)
    described = [entry["description"].rstrip(".") + "."] if entry.get("description") else []
    renamed = {name: f"{name} (feature)" for name in _RESERVED}
    return Dataset(
        name=entry["name"],
        features=features.rename(columns=renamed).set_axis(_ids(included, entry)),
        label=label.to_numpy(),
        tau=entry.get("tau", float((label > 0).mean())),
        classes=outcome.classes,
        groups=included.groups(entry["group"]) if "group" in entry else None,
        notes=(*described, *table.notes, *outcome.notes, *notes),
        critical=_critical(table, entry, outcome),
    )


def _check_keys(entry: Entry) -> None:
    def exactly_one(*keys: str) -> None:
        if sum(key in entry for key in keys) != 1:
            raise InputError(f"give exactly one of the keys {', '.join(keys)}")

    exactly_one("file", "survset", "adni")
    exactly_one("outcome", "time", "adni")
    if len(as_list(entry.get("horizon"))) > 1 and not is_per_class(entry):
        raise InputError("several horizons make several classes, so `critical` must be given too")
    unused = {"tau"} | ({"positive", "negative"} if "outcome" in entry else set())
    if is_per_class(entry) and (keys := unused & entry.keys()):
        raise InputError(f"`critical` keeps every class, so it cannot go with {listing(keys)}")


def _missing_codes(table: Table, entry: Entry) -> dict[str, list[Any]]:
    """A map gives codes per column, and a list is for every column."""
    given = entry.get("missing", [])
    if isinstance(given, Mapping):
        return {table.find(name): as_list(codes) for name, codes in given.items()}
    return dict.fromkeys(table.cells.columns, as_list(given))


def _outcome(table: Table, entry: Entry, codes: Mapping[str, list[Any]]) -> Outcome:
    def missing(role: str) -> list[Any]:
        return codes.get(table.find(entry[role]), [])

    labels = as_list(entry.get("positive", [])), as_list(entry.get("negative", []))
    if "time" in entry:
        event = outcomes.binary(table, entry["event"], *labels, missing("event"), True)
        horizons = as_list(entry["horizon"])
        return outcomes.by_horizon(table, entry["time"], event, horizons, missing("time"))
    if is_per_class(entry):
        return outcomes.graded(table, entry["outcome"], missing("outcome"))
    return outcomes.binary(table, entry["outcome"], *labels, missing("outcome"))


def _features(
    table: Table, entry: Entry, codes: Mapping[str, list[Any]]
) -> tuple[pd.DataFrame, list[str]]:
    named = [entry[role] for role in _ROLES if role in entry] + entry.get("drop", [])
    left_out = {table.find(name) for name in named}
    categorical = {table.find(name) for name in entry.get("categorical", [])}
    columns, sparse = {}, []
    for name in (name for name in table.cells.columns if name not in left_out):
        if table.text(name, codes.get(name, [])).isna().mean() > 0.5:
            sparse.append(name)
        else:
            columns[name] = feature(table, name, codes.get(name, []), name in categorical)
    if not columns:
        raise InputError(f"{table.source} has no feature columns left to train on")
    features = pd.DataFrame(columns)
    _check_width(table, encoded_width(features))

    notes = [f"Dropped as more than half missing: {', '.join(sparse)}."] if sparse else []
    if n_missing := features.isna().sum(axis=None):
        notes.append(f"{n_missing} missing cells are filled within each fold, by median or mode.")
    for name, column in features.select_dtypes(float).items():
        is_counter = column.is_monotonic_increasing and (column % 1 == 0).all()
        if column.is_unique and (is_counter or folded(name) == "id"):
            notes.append(f"Warning: {name} looks like an ID; list it under `id` or `drop`.")
    return features, notes


def _check_width(table: Table, width: int) -> None:
    if width > MAX_ENCODED_COLUMNS:
        raise InputError(
            f"{table.source} has at least {width:,} columns after one-hot encoding, and the limit "
            f"is {MAX_ENCODED_COLUMNS:,}: list some under `drop`"
        )


def _ids(table: Table, entry: Entry) -> pd.Index:
    if "id" not in entry:
        return pd.Index(table.cells.index)
    ids = table.required(entry["id"])
    if "group" not in entry and (repeated := ids.duplicated()).any():
        cause = (
            f"{ids[repeated].iloc[0]!r} is repeated; name `group` to keep a patient's rows together"
        )
        raise table.error(repeated.idxmax(), entry["id"], cause)
    return pd.Index(ids)


def _critical(table: Table, entry: Entry, outcome: Outcome) -> tuple[int, ...]:
    """Critical classes are the outcome's values or, with horizons, grades counted from 0."""
    names = outcome.classes if "outcome" in entry else tuple(map(str, range(len(outcome.classes))))
    keys = {table.key(label) for label in as_list(entry.get("critical", []))}
    if not keys < set(map(table.key, names)):
        raise InputError(
            f"critical must be some, not all, of {listing(names)}, but is {listing(sorted(keys))}"
        )
    return tuple(k for k, name in enumerate(names) if table.key(name) in keys)
