"""A cohort's config entry, built into a data set.

Ours and a user's take this one route.
"""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from deferlab import checks
from deferlab.config.cohort import Cohort
from deferlab.config.neural import BACKBONES
from deferlab.data import adni, survset
from deferlab.data.cases import (
    MAX_ROWS,
    Cases,
    development_cases,
    followed_to_the_horizon,
    missing_codes,
)
from deferlab.data.dataset import Dataset
from deferlab.data.feature_schema import Feature
from deferlab.data.features import (
    as_tick_box,
    category_warnings,
    encoded_width,
    feature,
    is_row_number,
)
from deferlab.data.picture_files import find_pictures, refuse_identical
from deferlab.data.suspect_features import suspect_features
from deferlab.errors import InputError, listing
from deferlab.files.keys import label_key
from deferlab.files.outcomes import Outcome
from deferlab.files.patients import repeated_id, repeats
from deferlab.files.reading import read_table
from deferlab.files.table import Table
from deferlab.follow_up.sample import as_warning
from deferlab.rows import copied_rows, row_hashes

MAX_ENCODED_COLUMNS = 2_000
_SURVSET_PATIENT = "pid"
# The stored data set has columns of these names.
_RENAMED = {name: f"{name} (feature)" for name in ("label", "id", "group")}


def build_cohort(entry: Cohort) -> Dataset:
    """Read a cohort's files, and build its data set."""
    return from_table(*read_source(entry))


def from_survset(table: Table, factors: list[str], entry: Cohort) -> Dataset:
    """Build a data set from one of SurvSet's tables, whose `factors` are categories."""
    return from_table(*_survset_source(table, factors, entry))


def from_table(table: Table, entry: Cohort) -> Dataset:
    """Build the data set of a cohort's development rows.

    A table is refused if a column does not fit its role, if it has too many columns, or
    if it repeats patients without a `group`.
    """
    # Before any cell is read. A few columns may yet go, as row numbers or as mostly
    # missing.
    _check_width(
        table,
        len(table.cells.columns) - len(entry.drop) - len(entry.roles),
        allowance=4,
    )
    for name in entry.missing if isinstance(entry.missing, dict) else []:
        table.find(name)
    cases = development_cases(table, entry)
    if cases.outcome.follow_up:
        # The censored have features too, on which their follow-up may depend.
        of_everyone = _columns_of(cases.table, entry)
        cases = followed_to_the_horizon(cases, of_everyone, entry)
    outcome = cases.outcome
    label = outcome.label
    percentages: tuple[str, ...] = ()
    suspects: list[str] = []
    warnings: list[str] = []
    n_copies = 0
    if entry.images:
        # The files stand in for the features, until `neural.cohorts` has read them.
        features = find_pictures(cases.table, entry.images)
        if not entry.from_earlier_archive:
            refuse_identical(
                features["path"].tolist(), features["digest"], cases.groups
            )
        backbone = BACKBONES[entry.images.backbone].label
        notes = [
            f"The features are a frozen {backbone}'s, of {entry.images.column} alone."
        ]
    else:
        features, notes, percentages = _features(cases.table, entry)
        suspects = _unconfirmed_suspects(cases, features, entry)
        n_copies = _count_copies(cases, features)
        warnings = [*suspects, *category_warnings(features)]
        warnings += [_copies_found(n_copies, len(label))] if n_copies else []
    if outcome.censoring and outcome.censoring.bias:
        warnings.append(as_warning(outcome.censoring.bias))
    if not entry.group:
        _refuse_repeats(cases, features, entry)
    described = [entry.description.rstrip(".") + "."] if entry.description else []
    return Dataset(
        name=entry.name,
        features=features.rename(columns=_RENAMED).set_axis(cases.ids),
        label=label.to_numpy(),
        tau=entry.tau or float((label > 0).mean()),
        classes=outcome.classes,
        groups=cases.groups,
        notes=(*described, *table.notes, *outcome.notes, *notes),
        warnings=tuple(warnings),
        critical=_critical(table, entry, outcome),
        subgroups=cases.subgroups,
        censored=outcome.censored,
        censoring=outcome.censoring,
        percentages=percentages,
        suspects=tuple(suspects),
        n_copies=n_copies,
        outcome=outcome.definition,
    )


def refuse_copies(dataset: Dataset) -> None:
    """Refuse a cohort in which rows were copied, since every result on it would
    flatter.
    """
    if dataset.n_copies:
        raise InputError(_copies_found(dataset.n_copies, len(dataset.label)))


def refuse_unfit(dataset: Dataset) -> None:
    """Refuse a cohort from which no model should be deployed."""
    refuse_copies(dataset)
    if dataset.suspects:
        raise InputError(
            f"no model of {dataset.name} is fitted: {' '.join(dataset.suspects)}"
        )


def feature_schema(dataset: Dataset, entry: Cohort) -> list[Feature]:
    """Give the data set's features, under the names that they have in the user's
    file.
    """
    features = dataset.features.rename(
        columns={new: old for old, new in _RENAMED.items()}
    )
    headers = Table(entry.name, features)
    codes = partial(missing_codes, entry, headers)
    percentages = dataset.percentages
    return [
        Feature.of(
            name, features[name], missing=codes(name), is_percent=name in percentages
        )
        for name in features
    ]


def group_column(dataset: Dataset, entry: Cohort) -> str | None:
    """Name the column that joins a patient's rows, which SurvSet's cohorts imply."""
    return None if dataset.groups is None else entry.group or _SURVSET_PATIENT


def read_source(entry: Cohort) -> tuple[Table, Cohort]:
    """Give the cohort's table, and its entry with the keys that such a source
    implies.
    """
    if entry.adni:
        table = adni.conversion_table(entry.adni, entry.encoding)
        return table, entry.model_copy(update=adni.COLUMNS)
    if entry.survset:
        return _survset_source(*survset.load(entry.survset), entry)
    return read_table(
        str(entry.file),
        entry.roles,
        max_rows=MAX_ROWS,
        sheet=entry.sheet,
        encoding=entry.encoding,
    ), entry


def _survset_source(
    table: Table, factors: list[str], entry: Cohort
) -> tuple[Table, Cohort]:
    changes: dict[str, Any] = {"categorical": factors + entry.categorical}
    if table.has(_SURVSET_PATIENT):
        changes["group"] = entry.group or _SURVSET_PATIENT
        changes["drop"] = [*entry.drop, _SURVSET_PATIENT]
        note = (
            "A patient has several rows, which are kept together by "
            f"{changes['group']}."
        )
        table = replace(table, notes=(note,))
    return table, entry.model_copy(update=changes)


def _columns_of(table: Table, entry: Cohort) -> pd.DataFrame:
    """Give the features or, for images, the names of their files."""
    if entry.images:
        return table.text(entry.images.column).to_frame()
    return _features(table, entry).frame


class _Features(NamedTuple):
    """A cohort's features, notes on how they were read, and those with a % sign."""

    frame: pd.DataFrame
    notes: list[str]
    percentages: tuple[str, ...]


def _features(table: Table, entry: Cohort) -> _Features:
    # The column that chooses the external rows has values there that training cannot
    # have seen.
    chooser = (
        [entry.external.column] if entry.external and entry.external.column else []
    )
    with_a_role = entry.roles + entry.drop + chooser
    left_out = {header for name in with_a_role for header in table.find_all(name)}
    categorical = {table.find(name) for name in entry.categorical}
    names = [name for name in table.cells.columns if name not in left_out]
    row_numbers = [
        name for name in names if name not in categorical and is_row_number(table, name)
    ]
    codes = {
        name: missing_codes(entry, table, name)
        for name in names
        if name not in row_numbers
    }
    # These need not be written as text and read again, which would take most of the
    # time.
    plain = {
        name
        for name in codes.keys() - categorical
        if table.stores_numbers(name)
        and not codes[name]
        and not _is_one_or_blank(table.cells[name])
    }
    half = len(table.cells) / 2
    columns = {
        name: table.numbers(name) for name in plain if table.cells[name].count() >= half
    }
    percentages = []
    tick_boxes = []
    for name in table.each([name for name in codes if name not in plain]):
        ticks = (
            None
            if entry.from_earlier_archive
            else as_tick_box(table, name, codes[name])
        )
        if ticks is not None:
            columns[name] = ticks
            tick_boxes.append(name)
        elif table.text(name, codes[name]).count() >= half:
            columns[name] = feature(
                table, name, missing=codes[name], is_categorical=name in categorical
            )
            if table.numerals_in(name).is_percent.any():
                percentages.append(name)
    if not columns:
        raise InputError(f"{table.source} has no feature columns left to train on")
    features = pd.DataFrame({name: columns[name] for name in codes if name in columns})
    _check_width(table, encoded_width(features))

    notes = []
    if sparse := [name for name in codes if name not in columns]:
        notes.append(f"Dropped as more than half missing: {', '.join(sparse)}.")
    if tick_boxes:
        notes.append(
            f"A blank is a level of its own, as in a tick box: {', '.join(tick_boxes)}."
        )
    notes += [
        f"{name} chooses the external rows, and so is not a feature."
        for name in chooser
    ]
    if row_numbers:
        notes.append(f"Left out as the row number: {', '.join(row_numbers)}.")
    if n_missing := features.isna().to_numpy().sum():
        notes.append(
            f"{n_missing} missing cells are filled within each fold, by median or mode."
        )
    return _Features(features, notes, tuple(percentages))


def _is_one_or_blank(column: pd.Series) -> bool:
    return column.hasnans and bool((column.dropna() == 1).all())


def _unconfirmed_suspects(
    cases: Cases, features: pd.DataFrame, entry: Cohort
) -> list[str]:
    confirmed = set(map(cases.table.find, entry.keep))
    found = suspect_features(features, cases.outcome.label)
    return [sentence for name, sentence in found.items() if name not in confirmed]


def _count_copies(cases: Cases, features: pd.DataFrame) -> int:
    """A group keeps a patient's own copies together, so those do not count."""
    patient = checks.groups(cases.groups, len(features))
    rows = pd.DataFrame({"row": row_hashes(features), "patient": patient})
    is_distinct = ~rows.duplicated().to_numpy()
    return copied_rows(
        features[is_distinct], cases.outcome.label.to_numpy()[is_distinct]
    )


def _copies_found(n_copies: int, n_rows: int) -> str:
    return (
        f"{n_copies:,} of the {n_rows:,} rows are copies of others, which chance "
        "cannot explain. A model would be tested on rows that it trained on, and look "
        "far better than it is. Remove them, also if they were added to balance the "
        "classes, or name the column that joins a patient's rows as `group`."
    )


def _refuse_repeats(cases: Cases, features: pd.DataFrame, entry: Cohort) -> None:
    """Refuse a column of IDs that repeat, unless the user has said what it is."""
    table = cases.table
    label = cases.outcome.label.to_numpy()
    if entry.limits and (cause := repeats(table, label, features)):
        raise InputError(
            f"{table.source}: {cause}. The limits would not hold if a patient both "
            "trained the model and set its cut-offs, so remove the copies, or name the "
            "patient's column as `group`"
        )
    if entry.from_earlier_archive:
        return
    explained = {
        header for name in entry.drop + entry.keep for header in table.find_all(name)
    }
    if cause := repeated_id(
        replace(table, cells=table.cells.drop(columns=explained)), label
    ):
        raise InputError(
            f"{table.source}: {cause}. A model would be tested on patients whom it "
            "trained on, and look far better than it is. Name the column as `group` "
            "or, if it does not name patients, list it under `drop` or `keep`"
        )


def _check_width(table: Table, width: int, allowance: int = 0) -> None:
    if width > MAX_ENCODED_COLUMNS + allowance:
        raise InputError(
            f"{table.source} has at least {width:,} columns after one-hot encoding, "
            f"and the limit is {MAX_ENCODED_COLUMNS:,}: list some under `drop`"
        )


def _critical(table: Table, entry: Cohort, outcome: Outcome) -> tuple[int, ...]:
    """Number the critical classes, which are labels or, with horizons, grades
    from 0.
    """
    names = (
        outcome.classes
        if entry.outcome
        else tuple(map(str, range(len(outcome.classes))))
    )
    keys = {label_key(label) for label in entry.critical}
    if not keys < set(map(label_key, names)):
        allowed = f"some, not all, of {listing(names)}"
        raise InputError(f"critical must be {allowed}, but is {listing(sorted(keys))}")
    return tuple(k for k, name in enumerate(names) if label_key(name) in keys)
