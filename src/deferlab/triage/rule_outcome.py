"""Reading a column of outcomes as the rule defines them, so that no label changes
sides.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from deferlab.errors import InputError, listing
from deferlab.files.events import read_times
from deferlab.files.keys import folded, label_key
from deferlab.files.outcomes import TRUTH, OutcomeColumn, OutcomeDefinition
from deferlab.files.table import Table
from deferlab.follow_up.times import FollowUp, Status
from deferlab.selective.cutoffs import Cutoffs

_YES_AND_NO = OutcomeDefinition(column="", positive=("1",), negative=("0",))


def name_labels(
    outcome: OutcomeColumn,
    tables: Sequence[Table],
    definition: OutcomeDefinition | None,
) -> OutcomeColumn:
    """Sort every label that some tables hold into the positive and the negative.

    The labels that `outcome` names come first, and then those of the rule's
    `definition`. A label that is neither is refused. So is one that changes sides in a
    column of the rule's own name, and an outcome that contradicts the rule's horizon.
    """
    keys = pd.concat([table.keys(outcome.name) for table in tables])
    counts = (
        keys.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    if (
        definition
        and outcome.is_at_horizon
        and _is_own_yes_or_no(outcome, counts.index, definition)
    ):
        definition = None
    listed = outcome.competing or (definition.competing if definition else ())
    competing = set(map(label_key, listed))
    others = [label for label in counts.index if label not in competing]
    named = _sort_labels(outcome, others, definition)
    named = named._replace(
        competing=[label for label in counts.index if label in competing]
    )
    for table in tables:
        _refuse_unknown(table, named, definition)
    if definition and folded(outcome.name) == folded(definition.column):
        _refuse_changed_sides(named, definition)
        for table in [] if outcome.time else tables:
            _refuse_outside_horizon(table, named, definition)
    return named


def with_known_labels(
    outcome: OutcomeColumn,
    tables: Sequence[Table],
    definition: OutcomeDefinition | None,
) -> list[Table]:
    """Let a dash be an outcome in every table, if the flags, the rule or any table has
    it so.
    """
    labels = {*outcome.positive, *outcome.negative}
    if definition:
        labels |= {*definition.positive, *definition.negative}
    for table in tables:
        if table.has(outcome.name):
            labels |= set(table.text(outcome.name).dropna().unique())
    return [table.knowing(outcome.name, labels) for table in tables]


def read_outcomes(table: Table, named: OutcomeColumn) -> pd.Series:
    """Read 1, 0, and NaN for a blank, by labels that `name_labels` sorted.

    With a `time`, a patient who was lost before the horizon is blank too.
    """
    keys = table.keys(named.name)
    is_event = keys.isin(named.positive)
    if not (named.time and named.horizon):
        return is_event.astype(float).where(keys.notna())
    times = read_times(table, named.time)
    table.refuse_missing(times[keys.notna()], named.time)
    status = np.where(keys.isin(named.competing), Status.COMPETING, is_event)
    at_horizon = FollowUp(times.to_numpy(), status, named.horizon).outcome
    return pd.Series(at_horizon, keys.index).where(keys.notna())


def with_the_rules_horizon(outcome: OutcomeColumn, cutoffs: Cutoffs) -> OutcomeColumn:
    """Give the outcome the rule's horizon.

    Without a `time`, such a rule needs the user's word.
    """
    horizon = cutoffs.provenance.outcome.horizon if cutoffs.provenance.outcome else None
    if outcome.time and outcome.is_at_horizon:
        raise InputError("give --time or --at-horizon, not both")
    if horizon and outcome.horizon not in (None, horizon):
        raise InputError(f"the rule's horizon is {horizon:g}, so leave out --horizon")
    if horizon and not (outcome.time or outcome.is_at_horizon):
        raise InputError(
            f"the rule is about the event by a time of {horizon:g}, which "
            f"{outcome.name} alone may not show. Name the column of times with --time "
            "or, if this is already the outcome at that horizon, say so with "
            "--at-horizon"
        )
    return outcome._replace(horizon=horizon) if outcome.time and horizon else outcome


def horizon_note(
    outcome: OutcomeColumn, definition: OutcomeDefinition | None
) -> list[str]:
    """Say what the column is taken to mean, if the rule's outcome has a horizon."""
    if not definition or definition.horizon is None or outcome.time:
        return []
    return [
        f"The rule is about the event by a {definition.time} of "
        f"{definition.horizon:g}, and {outcome.name} is taken to say whether it came "
        "by then."
    ]


def _is_own_yes_or_no(
    outcome: OutcomeColumn, labels: pd.Index, definition: OutcomeDefinition
) -> bool:
    """Say whether this is another column of yes and no, whose 1 then means the
    outcome.
    """
    return (
        folded(outcome.name) != folded(definition.column)
        and set(labels) <= TRUTH.keys()
    )


def _sort_labels(
    outcome: OutcomeColumn, present: Sequence[str], definition: OutcomeDefinition | None
) -> OutcomeColumn:
    """Give those of the present labels, the commonest first, that are positive or
    negative.
    """
    usual = definition or _YES_AND_NO
    positive = set(map(label_key, outcome.positive or usual.positive))
    negative = set(map(label_key, outcome.negative))
    if both := positive & negative:
        raise InputError(f"{listing(both)} is named both positive and negative")
    is_renamed = bool(outcome.positive) and not (
        definition and positive <= set(usual.positive)
    )
    if not negative and not is_renamed:
        negative = set(usual.negative)
    # Beside other labels, a t or an n need not be a word for yes or no.
    if positive | negative <= TRUTH.keys():
        positive = _with_synonyms(positive)
        negative = _with_synonyms(negative)
    rest = [label for label in present if label not in positive]
    if not negative:
        # Only one label is taken for the other, or a stray `pending` would count as
        # negative.
        negative = (
            set(usual.negative) if set(rest) <= set(usual.negative) else set(rest[:1])
        )
        if negative <= TRUTH.keys():
            negative = _with_synonyms(negative)
    return outcome._replace(
        positive=[label for label in present if label in positive],
        negative=[label for label in rest if label in negative],
    )


def _with_synonyms(words: set[str]) -> set[str]:
    meanings = {TRUTH[word] for word in words}
    return {word for word, meaning in TRUTH.items() if meaning in meanings}


def _refuse_unknown(
    table: Table, named: OutcomeColumn, definition: OutcomeDefinition | None
) -> None:
    keys = table.keys(named.name).dropna()
    if (
        is_known := keys.isin([*named.positive, *named.negative, *named.competing])
    ).all():
        return
    cause = f"{keys[~is_known].iloc[0]!r} is not a known label"
    if definition:
        cause += (
            f" (the rule was set with {listing(definition.positive)} as positive, and "
            f"{listing(definition.negative)} as negative)"
        )
    advice = "correct it, or name the labels with --positive and --negative"
    raise table.error(is_known.idxmin(), named.name, f"{cause}; {advice}")


def _refuse_changed_sides(named: OutcomeColumn, definition: OutcomeDefinition) -> None:
    for labels, others, side in (
        (named.positive, definition.negative, "negative"),
        (named.negative, definition.positive, "positive"),
    ):
        if changed := [label for label in labels if label in others]:
            raise InputError(
                f"the rule was set with {listing(changed)} as {side} in "
                f"{definition.column}, and these flags turn that round: leave them out "
                "or, if this column really is coded differently, rename it"
            )


def _refuse_outside_horizon(
    table: Table, named: OutcomeColumn, definition: OutcomeDefinition
) -> None:
    if not (definition.time and definition.horizon and table.has(definition.time)):
        return
    y = read_outcomes(table, named)
    time = table.numbers(definition.time)
    is_late_event = (y == 1) & (time > definition.horizon)
    is_censored = table.keys(named.name).isin(named.negative) & (
        time < definition.horizon
    )
    if (is_misfit := is_late_event | is_censored).any():
        raise table.error(
            is_misfit.idxmax(),
            named.name,
            f"the rule is about the event by a {definition.time} of "
            f"{definition.horizon:g}, and this row had it later or was not followed "
            "that long; name the column of times with --time",
        )
