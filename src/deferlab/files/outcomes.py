"""From a column of outcomes to class labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from deferlab.errors import InputError, listing, suggestion
from deferlab.files.keys import label_key
from deferlab.files.table import Table
from deferlab.follow_up.sample import Censoring
from deferlab.follow_up.times import FollowUp

TRUTH = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "+"), "1"),
    **dict.fromkeys(("0", "no", "n", "false", "f", "-"), "0"),
}


@dataclass(frozen=True, kw_only=True)
class OutcomeDefinition:
    """What a rule's outcome means. The labels are as `label_key` gives them."""

    column: str
    # For a rule about several classes, these are the critical ones.
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    # With a horizon, `column` is the event's, and a positive has it by that `time`.
    time: str | None = None
    horizon: float | None = None
    # The labels of competing events. The negative ones then mean censored.
    competing: tuple[str, ...] = ()

    @classmethod
    def from_record(cls, record: Mapping[str, Any] | None) -> Self | None:
        """Read a definition that was stored as JSON, if one was."""
        if record is None:
            return None
        labels = {
            side: tuple(record.get(side, ()))
            for side in ("positive", "negative", "competing")
        }
        return cls(**{**record, **labels})

    def as_record(self) -> dict[str, Any]:
        """Give it as it is stored. These keys and their order are part of the cut-offs'
        ID.
        """
        return {
            "column": self.column,
            "positive": self.positive,
            "negative": self.negative,
            "time": self.time,
            "horizon": self.horizon,
            "competing": self.competing,
        }


class Outcome(NamedTuple):
    """The rows' classes. `label` is indexed by row, and lacks any that are excluded."""

    label: pd.Series
    classes: tuple[str, ...] = ("negative", "positive")
    notes: tuple[str, ...] = ()
    # With a horizon, the share of the rows that were censored before it.
    censored: float | None = None
    # An outcome of two classes has one.
    definition: OutcomeDefinition | None = None
    # Every row's, for as long as the censored are still among the rows.
    follow_up: FollowUp | None = None
    # What was left out, once the rows are a fair sample.
    censoring: Censoring | None = None


class OutcomeColumn(NamedTuple):
    """A column of outcomes that a command was given, with the labels that its flags
    name.
    """

    name: str
    positive: Sequence[Any]
    negative: Sequence[Any]
    # With a `time`, the column says how follow-up ended, and the negative labels mean
    # censored.
    time: str | None = None
    horizon: float | None = None
    competing: Sequence[Any] = ()
    # The user's word that the column is already the outcome at a rule's horizon.
    is_at_horizon: bool = False

    def read(self, table: Table) -> Outcome:
        """Read outcomes of 0 and 1. A column that lacks either is refused."""
        outcome = binary(
            table, self.name, positive=self.positive, negative=self.negative
        )
        if outcome.label.nunique() == 1:
            raise self.one_class_error(table)
        return outcome

    def one_class_error(self, table: Table) -> InputError:
        """Make the error for a column in which everyone has the same outcome."""
        place = f"{table.source}, column {self.name!r}"
        return InputError(f"{place}: it holds one class, and both are needed")


def binary(
    table: Table,
    column: str,
    positive: Sequence[Any] = (),
    negative: Sequence[Any] = (),
    missing: Iterable[Any] = (),
    rest_is_negative: bool = False,
    is_part: bool = False,
) -> Outcome:
    """Read a column of outcomes as 0 and 1. A blank or a stray label is refused.

    0/1, yes/no and true/false need no positive label. A third value is not assumed
    negative.

    In a part of a cohort, such as one site's rows, some of the listed labels may be
    absent.
    """
    keys = table.keys(column, missing)
    table.refuse_missing(keys, column)
    values = sorted(keys.unique())
    place = f"{table.source}, column {table.find(column)!r}"
    # YAML turns `positive: yes` into true, so the words for truth are one label.
    meaning = TRUTH if TRUTH.keys() >= set(values) else {}
    if not positive and not meaning:
        if len(odd := sorted(set(values) - TRUTH.keys())) == 1 and len(values) > 2:
            cause = f"{odd[0]!r} is neither yes nor no; correct it, or name the labels"
            raise table.error((keys == odd[0]).idxmax(), column, cause)
        raise InputError(
            f"{place} holds {listing(values)}: say which is the positive label"
        )

    def matching(labels: Sequence[Any]) -> list[str]:
        found = []
        for label in labels:
            key = label_key(label)
            synonyms = TRUTH if isinstance(label, bool) else meaning
            matches = [
                v for v in values if synonyms.get(v, v) == synonyms.get(key, key)
            ]
            if not matches and not is_part:
                hint = suggestion(key, values)
                raise InputError(
                    f"{place} has no {key!r}{hint}, only {listing(values)}"
                )
            found += matches
        return found

    positives = (
        matching(positive) if positive else [v for v in values if meaning[v] == "1"]
    )
    rest = [value for value in values if value not in positives]
    if negative:
        stray = [value for value in rest if value not in matching(negative)]
        if both := set(positives) & set(matching(negative)):
            raise InputError(
                f"{place}: {listing(both)} is named both positive and negative"
            )
    elif rest_is_negative:
        stray = [
            v
            for v in rest
            if len(v) > 3 and suggestion(v, positives) and _is_rare(keys, v)
        ]
    else:
        stray = [] if meaning else list(keys[keys.isin(rest)].value_counts().index[1:])
    if stray:
        cause = (
            f"{stray[0]!r} is not a known label (the column holds {listing(values)})"
        )
        advice = "correct it, or list the positive and the negative labels"
        raise table.error((keys == stray[0]).idxmax(), column, f"{cause}; {advice}")
    labels = f"positive is {listing(positives)}; negative is {listing(rest)}"
    note = f"In {table.find(column)}, {labels}."
    definition = OutcomeDefinition(
        column=table.find(column),
        positive=_with_listed(positives, positive),
        negative=_with_listed(rest, negative),
    )
    label = keys.isin(positives).astype(np.int64)
    return Outcome(label, notes=(note,) if positive else (), definition=definition)


def _with_listed(found: Iterable[str], listed: Iterable[Any]) -> tuple[str, ...]:
    """Add to the labels that were found any that the user listed, which other rows may
    have.
    """
    named = (label_key(label) for label in listed if not isinstance(label, bool))
    return tuple(sorted({*found, *named}))


def graded(table: Table, column: str, missing: Iterable[Any] = ()) -> Outcome:
    """Read a class for each distinct value, in numerical or else alphabetical order."""
    keys = table.keys(column, missing)
    table.refuse_missing(keys, column)
    values = keys.drop_duplicates().sort_values()
    values = values.sort_values(
        key=lambda v: pd.to_numeric(v, errors="coerce"), kind="stable"
    )
    label = keys.map({key: k for k, key in enumerate(values)}).astype(np.int64)
    return Outcome(label, tuple(values.map(table.spellings(column))))


def _is_rare(keys: pd.Series, value: str) -> bool:
    return bool((keys == value).sum() <= max(2, len(keys) // 100))
