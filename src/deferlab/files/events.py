"""From a column of times and a column of events to each row's follow-up."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deferlab.errors import InputError, listing, suggestion
from deferlab.files.keys import folded, label_key
from deferlab.files.outcomes import TRUTH, Outcome, OutcomeColumn, binary
from deferlab.files.table import Table
from deferlab.follow_up.sample import FairSample
from deferlab.follow_up.times import FollowUp, Status

# In CDISC's CNSR a 1 is censored, and in R's `cens` it is often the event.
_NAMED_FOR_CENSORING = re.compile(r"cnsr|censor|(?<![a-z])cens(?![a-z])")


def read_events(
    table: Table,
    columns: OutcomeColumn,
    horizons: Sequence[float],
    *,
    missing_events: Sequence[Any] = (),
    missing_times: Sequence[Any] = (),
    is_part: bool = False,
    checks_labels: bool = True,
) -> Outcome:
    """Give every row's class and its `follow_up`.

    Class k has the event by k of the horizons.

    The rows that were censored before the longest horizon are still here, in class 0.
    A missing or negative time is refused. With `checks_labels`, so is a label that is
    not assigned, and a column that is named for censoring and has no positive label.
    """
    assert columns.time is not None
    keys = table.keys(columns.name, missing_events)
    competing = _keys_of(columns.competing)
    if checks_labels:
        _refuse_unclear_labels(table, keys.dropna(), columns)
    _check_competing(table, keys, columns, is_part=is_part)
    event = binary(
        table,
        columns.name,
        positive=columns.positive,
        negative=[*columns.negative, *columns.competing] if columns.negative else [],
        missing=missing_events,
        rest_is_negative=True,
        is_part=is_part,
    )
    times = read_times(table, columns.time, missing_times)
    table.refuse_missing(times, columns.time)
    bounds = sorted(horizons, reverse=True)
    status = np.where(keys.isin(competing), Status.COMPETING, event.label)
    follow_up = FollowUp(times.to_numpy(), status, float(bounds[0]))
    label = event.label * (times.to_numpy()[:, None] <= bounds).sum(axis=1)

    assert event.definition is not None
    definition = replace(
        event.definition,
        negative=tuple(
            each for each in event.definition.negative if each not in competing
        ),
        competing=tuple(sorted(map(label_key, columns.competing))),
        time=table.find(columns.time),
        horizon=follow_up.horizon,
    )
    roles = {
        "event": definition.positive,
        "censored": definition.negative,
        "competing": definition.competing,
    }
    meanings = "; ".join(
        f"{role} is {listing(labels)}" for role, labels in roles.items() if labels
    )
    notes = (f"In {definition.column}, {meanings}.",) if columns.positive else ()
    outcome = Outcome(
        label,
        notes=notes,
        censored=float(follow_up.is_lost.mean()),
        follow_up=follow_up,
    )
    if len(bounds) == 1:
        return outcome._replace(definition=definition)
    spans = (
        f"{low:g} to {high:g}"
        for high, low in zip(bounds, [*bounds[1:], 0], strict=True)
    )
    return outcome._replace(classes=(f"none by {bounds[0]:g}", *spans))


def read_times(table: Table, column: str, missing: Sequence[Any] = ()) -> pd.Series:
    """Read a column of times, with NaN for a blank. A negative time is refused."""
    times = table.numbers(column, missing)
    if (times < 0).any():
        raise table.error((times < 0).idxmax(), column, "a time cannot be negative")
    return times


def check_horizon(table: Table, outcome: Outcome, time: str) -> None:
    """Refuse a horizon before the first event, or one that no one outlasts free
    of it.
    """
    follow_up = outcome.follow_up
    assert follow_up is not None
    horizon = follow_up.horizon
    remedy = f"give the horizon in the unit of {time!r}"
    if not (follow_up.outcome == 0).any():
        raise InputError(
            f"{table.source}: no one is known to be free of the event at the horizon "
            f"of {horizon:g}. {follow_up.is_lost.sum()} of {len(follow_up.time)} rows "
            "were censored before it, and the longest follow-up is "
            f"{follow_up.time.max():g}: {remedy}"
        )
    event_times = follow_up.time[follow_up.status == Status.EVENT]
    if len(event_times) and event_times.min() > horizon:
        raise InputError(
            f"{table.source}: no event falls within the horizon of {horizon:g}, and "
            f"the first is at {event_times.min():g}: {remedy}"
        )


def without_the_censored(outcome: Outcome) -> Outcome:
    """Drop the rows that were censored before the horizon, and keep every early
    event.
    """
    assert outcome.follow_up is not None
    is_lost = outcome.follow_up.is_lost
    note = (
        f"{is_lost.sum()} of {len(is_lost)} rows were censored before "
        f"{outcome.follow_up.horizon:g}, and excluded."
    )
    return outcome._replace(
        label=outcome.label[~is_lost], notes=(*outcome.notes, note), follow_up=None
    )


def within_sample(outcome: Outcome, sample: FairSample) -> Outcome:
    """Keep the rows of a fair sample."""
    return outcome._replace(
        label=outcome.label[sample.is_kept],
        notes=(*outcome.notes, str(sample.censoring)),
        follow_up=None,
        censoring=sample.censoring,
    )


def _keys_of(labels: Sequence[Any]) -> set[str]:
    """YAML turns `yes` into true, so a truth stands for every word for it."""
    keys = set(map(label_key, labels))
    truths = {TRUTH[label_key(label)] for label in labels if isinstance(label, bool)}
    return keys | {word for word, meaning in TRUTH.items() if meaning in truths}


def _refuse_unclear_labels(
    table: Table, keys: pd.Series, columns: OutcomeColumn
) -> None:
    labels = sorted(keys.unique())
    place = f"{table.source}, column {table.find(columns.name)!r}"
    if not columns.positive and _NAMED_FOR_CENSORING.search(folded(columns.name)):
        raise InputError(
            f"{place} is named for censoring, so it is unclear which of "
            f"{listing(labels)} is the event: name it as `positive`. In a CDISC file, "
            "the event is 0"
        )
    if len(labels) <= 2 or TRUTH.keys() >= set(labels):
        return
    assigned = _keys_of([*columns.positive, *columns.negative, *columns.competing])
    if unassigned := [label for label in labels if label not in assigned]:
        raise InputError(
            f"{place} has {len(labels)} labels, and nothing says what to make of "
            f"{listing(unassigned)}: list the events as `positive`, the censored as "
            "`negative`, and any competing events as `competing`"
        )


def _check_competing(
    table: Table, keys: pd.Series, columns: OutcomeColumn, *, is_part: bool
) -> None:
    place = f"{table.source}, column {table.find(columns.name)!r}"
    labels = sorted(keys.dropna().unique())
    positive = _keys_of(columns.positive or [True])
    for label in columns.competing:
        key = label_key(label)
        if key in positive | _keys_of(columns.negative):
            raise InputError(
                f"{place}: {key!r} is named as competing, and is also the event or "
                "censored"
            )
        if not is_part and not _keys_of([label]) & set(labels):
            raise InputError(
                f"{place} has no {key!r}{suggestion(key, labels)}, only "
                f"{listing(labels)}"
            )
