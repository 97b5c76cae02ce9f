"""Who is in a cohort: the rows with a known outcome, for development or for external
validation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Integers
from deferlab.config.cohort import Cohort
from deferlab.errors import InputError, listing, suggestion
from deferlab.files import events, outcomes
from deferlab.files.keys import folded, label_key
from deferlab.files.outcomes import Outcome, OutcomeColumn
from deferlab.files.reading import read_table
from deferlab.files.table import Table
from deferlab.follow_up.sample import FollowUpError, draw_fair_sample
from deferlab.rows import row_hashes
from deferlab.selective.levels import subgroup_name

MAX_ROWS = 100_000
MAX_CLASSES = 50


class Cases(NamedTuple):
    """`table` has only the rows that `outcome` includes."""

    table: Table
    outcome: Outcome
    ids: pd.Index
    groups: Integers | None
    subgroups: dict[str, NDArray[Any]]


def development_cases(table: Table, entry: Cohort) -> Cases:
    """Give the rows of a cohort's table that are not external."""
    # A network's external rows need no outcome, so no label is looked for among them.
    is_part = entry.external is not None and not entry.network
    if not (entry.external and entry.external.column):
        # A listed label may be one that only the second file has.
        return _cases(table, entry, is_part)
    if is_part:
        # On the whole file, where every label that the entry names must occur.
        _outcome(table, entry)
    is_external = _is_external(table, entry.external.column, entry.external.values)
    source = f"{table.source} (without its external rows)"
    return _cases(
        replace(table, source=source, cells=table.cells[~is_external]), entry, is_part
    )


def external_cases(table: Table, entry: Cohort, second: Table | None = None) -> Cases:
    """Give the external rows of the cohort's own `table`, or of a second file.

    `second` is that file's table, if it is at hand already.
    """
    is_in_a_column = bool(entry.external and entry.external.column)
    other = (
        second
        if second and not is_in_a_column
        else external_table(table, entry, entry.roles)
    )
    _check_labels(table, other, entry)
    return _cases(other, entry, is_part=True)


def external_table(table: Table, entry: Cohort, expected: Sequence[str]) -> Table:
    """Give the external rows. A second file's header is the row that names the
    `expected`.
    """
    external = entry.external
    assert external is not None
    if external.column:
        rows = table.cells[_is_external(table, external.column, external.values)]
        return replace(
            table, source=f"{table.source} (external rows)", cells=rows, notes=()
        )
    encoding = external.encoding or entry.encoding
    return read_table(
        str(external.file),
        expected,
        max_rows=MAX_ROWS,
        sheet=external.sheet,
        encoding=encoding,
    )


def followed_to_the_horizon(
    cases: Cases, features: pd.DataFrame, entry: Cohort
) -> Cases:
    """Narrow cases that still include the censored to a fair sample.

    Others are left whole.

    Raises `FollowUpError` if their follow-up can give none that has every class.
    """
    table = cases.table
    if not (follow_up := cases.outcome.follow_up):
        return cases
    tested = features.reset_index(drop=True)
    if (
        entry.limits
        and entry.limits.by
        and not Table("", features).has(entry.limits.by)
    ):
        tested[entry.limits.by] = next(iter(cases.subgroups.values()))
    others = {"id": table.keys(entry.id).to_numpy()} if entry.id else cases.subgroups
    try:
        sample = draw_fair_sample(
            follow_up,
            tested,
            groups=cases.groups,
            content=features,
            ties=row_hashes(pd.DataFrame(others)) if others else None,
        )
    except FollowUpError as error:
        raise FollowUpError(f"{table.source}: {error}") from error
    outcome = events.within_sample(cases.outcome, sample)
    try:
        events.check_horizon(table, cases.outcome, str(entry.time))
        _check_classes(table, outcome)
    except InputError as error:
        raise FollowUpError(str(error)) from error
    rows = sample.is_kept
    return Cases(
        replace(table, cells=table.cells[rows]),
        outcome,
        ids=cases.ids[rows],
        groups=None if cases.groups is None else pd.factorize(cases.groups[rows])[0],
        subgroups={name: levels[rows] for name, levels in cases.subgroups.items()},
    )


def _check_labels(cohort: Table, external: Table, entry: Cohort) -> None:
    """Another site's word for the event would otherwise count as no event."""
    column = str(entry.outcome or entry.event)
    own_rows = [] if entry.external_files else external.cells.index
    seen = set(cohort.keys(column).drop(own_rows).dropna())
    known = seen | set(
        map(label_key, [*entry.positive, *entry.negative, *entry.competing])
    )
    if known <= outcomes.TRUTH.keys():
        known = set(outcomes.TRUTH)
    labels = external.keys(column, missing_codes(entry, external, column)).dropna()
    if absent := known - {*seen, *labels, *outcomes.TRUTH}:
        raise InputError(
            f"neither {cohort.source} nor its external rows have {listing(absent)}"
        )
    if (is_new := ~labels.isin(known)).any():
        cause = (
            f"development has no {labels[is_new].iloc[0]!r}, only "
            f"{listing(sorted(seen))}"
        )
        advice = "correct it, or list it under `positive` or `negative`"
        raise external.error(is_new.idxmax(), column, f"{cause}; {advice}")


def missing_codes(entry: Cohort, table: Table, column: str) -> list[Any]:
    """List the codes that mean a missing value in one column."""
    if not isinstance(entry.missing, Mapping):
        return list(entry.missing)
    alike = (name for name in entry.missing if folded(name) == folded(column))
    named = (name for name in alike if table.find(name) == table.find(column))
    return [code for name in named for code in entry.missing[name]]


def _is_external(table: Table, column: str, values: list[Any]) -> pd.Series:
    key = table.key_for_codes(column)
    cells = table.required(column).map(key)
    wanted = [key(value) for value in values]
    held = sorted(cells.unique())
    place = f"{table.source}, column {table.find(column)!r}"
    if absent := [value for value in wanted if value not in held]:
        hint = suggestion(absent[0], held)
        raise InputError(f"{place} has no {absent[0]!r}{hint}, only {listing(held)}")
    if cells.isin(wanted).all():
        raise InputError(
            f"{place}: every row is external, which leaves none to train on"
        )
    return cells.isin(wanted)


def _cases(table: Table, entry: Cohort, is_part: bool = False) -> Cases:
    outcome = _outcome(table, entry, is_part)
    if not outcome.follow_up:
        _check_classes(table, outcome)
    included = replace(table, cells=table.cells.loc[outcome.label.index])
    subgroups = {}
    for name in entry.subgroup_columns:
        missing = missing_codes(entry, table, name)
        subgroups[subgroup_name(name)] = included.subgroups(name, missing)
    groups = included.groups(entry.group) if entry.group else None
    return Cases(
        included, outcome, ids=_ids(included, entry), groups=groups, subgroups=subgroups
    )


def _check_classes(table: Table, outcome: Outcome) -> None:
    counts = np.bincount(outcome.label, minlength=len(outcome.classes))
    if len(counts) > MAX_CLASSES or len(counts) < 2 or not counts.all():
        held = listing(
            f"{name}: {n}" for name, n in zip(outcome.classes, counts, strict=True)
        )
        needs = f"needs 2 to {MAX_CLASSES} classes with cases"
        raise InputError(f"{table.source} {needs}, and has {held}")


def _outcome(table: Table, entry: Cohort, is_part: bool = False) -> Outcome:
    column = str(entry.outcome or entry.event)
    missing = missing_codes(entry, table, column)
    if entry.keeps_every_class:
        return outcomes.graded(table, column, missing)
    if not entry.time:
        return outcomes.binary(
            table,
            column,
            positive=entry.positive,
            negative=entry.negative,
            missing=missing,
            is_part=is_part,
        )
    outcome = events.read_events(
        table,
        OutcomeColumn(
            column,
            positive=entry.positive,
            negative=entry.negative,
            time=entry.time,
            competing=entry.competing,
        ),
        entry.horizon,
        missing_events=missing,
        missing_times=missing_codes(entry, table, entry.time),
        is_part=is_part,
        checks_labels=not entry.from_earlier_archive,
    )
    if entry.censored != "drop":
        return outcome
    events.check_horizon(table, outcome, entry.time)
    return events.without_the_censored(outcome)


def _ids(table: Table, entry: Cohort) -> pd.Index:
    if not entry.id:
        return pd.Index(table.cells.index)
    ids = table.required(entry.id)
    if not ids.is_unique and not entry.from_earlier_archive:
        ids = table.ids(entry.id)
    if not entry.group and (repeated := ids.duplicated()).any():
        advice = "name `group` to keep a patient's rows together"
        cause = f"{ids[repeated].iloc[0]!r} is repeated; {advice}"
        raise table.error(repeated.idxmax(), entry.id, cause)
    return pd.Index(ids)
