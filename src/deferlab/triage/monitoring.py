"""Whether cut-offs in use still keep their limits. docs/monitor.md has the method."""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from deferlab import checks
from deferlab.checks import Flags, Floats
from deferlab.errors import InputError
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import CLEAR, FLAG, REVIEW
from deferlab.triage.blind_spots import NONE_DUE, find_blind_spot
from deferlab.triage.evidence import Visits, history_of
from deferlab.triage.watches import limits_to_watch, shares_to_watch


class State(StrEnum):
    """The monitor's verdict."""

    QUIET = "quiet"
    BROKEN = "broken"
    CANNOT_TELL = "cannot tell"
    # With no outcomes, the shares cleared and flagged have moved.
    CHANGED = "changed"


@dataclass(frozen=True, kw_only=True)
class Monitored:
    """What the monitor found. With no row due, both tables are empty."""

    verdict: State
    summary: pd.DataFrame = field(default_factory=pd.DataFrame)
    history: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Why it cannot tell, and what to do about that.
    cause: str | None = None
    # The patients who were counted, and the rows that were left out as not yet due.
    n_patients: int = 0
    n_not_due: int = 0


@dataclass(frozen=True, kw_only=True)
class Listed:
    """The rows of all lists so far, as arrays of one length."""

    decision: NDArray[np.str_]
    # 1, 0, and NaN for a blank. None if no outcome was named.
    y: Floats | None
    # When each was decided, as dates or numbers.
    when: NDArray[Any]
    level: ArrayLike | None
    audit_share: Floats
    is_drawn: Flags
    # Each patient's first row, and their first with each outcome.
    is_first: Flags
    is_first_of_outcome: Flags
    # If the IDs may join different patients, a cause and a remedy. The rows that are
    # counted are then too few, and with outcomes that were joined by those IDs, they
    # may be wrong too.
    why_patients_are_unclear: str | None = None
    may_have_wrong_outcomes: bool = False


def monitor(
    cutoffs: Cutoffs,
    decision: ArrayLike,
    y: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    *,
    by: ArrayLike | None = None,
    audit: ArrayLike | None = None,
    drawn: ArrayLike | None = None,
    wait: float | None = None,
    others_negative: bool = False,
) -> Monitored:
    """Watch the limits of cut-offs in use. Give all rows so far, one for each patient.

    While the limits hold, the chance of ever raising an alarm is at most 1 less their
    confidence.

    Parameters
    ----------
    cutoffs : Cutoffs
        The cut-offs in use, with the limits to watch.
    decision : array of `clear`, `flag` and `review`
        What the cut-offs decided for each patient.
    y : array of 0, 1 and NaN, default=None
        NaN is pending. If None, the shares cleared and flagged are watched instead.
    batch : array, default=None
        When each was decided, as dates or numbers. If None, all rows are one batch.
    by : array, default=None
        Each patient's level, for cut-offs by subgroup.
    audit : float or array, default=None
        The chance with which a cleared patient was drawn, beforehand, to be followed
        up. An array has one share for all the rows of a batch, cleared or not. If None,
        all are followed up.
    drawn : array of bool, default=None
        Who was drawn. It goes with `audit`.
    wait : float, default=None
        How long it takes until a negative outcome is certain, in days or in the unit of
        `batch`. Only rows at least that much older than the latest count. A rule with a
        horizon needs it.
    others_negative : bool, default=False
        Whether NaN means negative, as with a register of deaths. It needs `wait`.

    Returns
    -------
    Monitored
        Its `verdict` is `quiet`, `broken`, `changed`, or `cannot tell`, for which
        `cause` says why. `summary` has each `level` and `measure`, with its `share`,
        `evidence` and any `alarm_row` and `alarm_batch`. `history` has the share and
        the evidence after each batch.

    Raises
    ------
    InputError
        If the arrays do not fit, if an audit depends on the decision, or if `wait` is
        needed and not given.

    Examples
    --------
    >>> from deferlab import find_cutoffs
    >>> y = [0, 1] * 50
    >>> cutoffs = find_cutoffs(y, [0.2, 0.7] * 50, missed=0.1, false_alarm=0.25)
    >>> found = monitor(cutoffs, ["clear"] * 8, [1] * 8, batch=range(8))
    >>> print(found.verdict, found.summary["evidence"].round(4).tolist())
    quiet [23.5138, 1.0]
    """
    decision = np.asarray(decision, str)
    n_rows = decision.size
    if (
        decision.ndim != 1
        or not n_rows
        or not np.isin(decision, (CLEAR, FLAG, REVIEW)).all()
    ):
        raise InputError(
            "decision must hold `clear`, `flag` or `review` for each patient"
        )
    check_waiting(
        cutoffs,
        wait=wait,
        others_negative=others_negative,
        has_dates=batch is not None,
        has_outcomes=y is not None,
    )
    if y is not None:
        y = checks.per_case(checks.numbers(y, "y"), n_rows, "y")
        checks.outcomes(np.nan_to_num(y), n_rows)
        y = np.nan_to_num(y) if others_negative else y
    when = (
        np.zeros(n_rows) if batch is None else checks.per_case(batch, n_rows, "batch")
    )
    if pd.isna(when).any() or isinstance(when[0], str):
        raise InputError(
            "batch must hold a date or a number for each patient, and not text"
        )
    audit_share, is_drawn = _audited(audit, drawn, decision=decision, when=when)
    everyone = np.ones(n_rows, bool)
    listed = Listed(
        decision=decision,
        y=y,
        when=when,
        level=by,
        audit_share=audit_share,
        is_drawn=is_drawn,
        is_first=everyone,
        is_first_of_outcome=everyone,
    )
    return watch_lists(cutoffs, listed, wait=wait, others_negative=others_negative)


def check_waiting(
    cutoffs: Cutoffs,
    *,
    wait: float | None,
    others_negative: bool,
    has_dates: bool,
    has_outcomes: bool,
) -> None:
    """Refuse to monitor where early positives would be counted and their
    negatives not.
    """
    if others_negative and not has_outcomes:
        raise InputError(
            "--others-negative needs the outcomes of the positives: give --outcome"
        )
    if wait is not None:
        if not wait >= 0:
            raise InputError(f"--wait must be 0 or more, but is {wait}")
        if not has_dates:
            raise InputError(
                "--wait needs the date of each decision: give --date (or `batch`)"
            )
        return
    how = (
        "give --wait, the days from a decision until a negative outcome is certain and "
        "recorded"
    )
    if others_negative:
        raise InputError(
            f"--others-negative must know who is old enough to be negative: {how}"
        )
    if has_outcomes and cutoffs.provenance.has_horizon:
        raise InputError(
            f"this rule's outcome has a horizon, so positives are known first: {how}"
        )


def watch_lists(
    cutoffs: Cutoffs, listed: Listed, *, wait: float | None, others_negative: bool
) -> Monitored:
    """Test the rows that are due, and give the verdict.

    `listed.y` is taken as it stands.
    """
    is_due = _is_due(listed.when, wait)
    n_not_due = int((~is_due).sum())
    if not is_due.any():
        return Monitored(verdict=State.CANNOT_TELL, cause=NONE_DUE, n_not_due=n_not_due)
    has_outcomes = listed.y is not None
    batch, dates = pd.factorize(listed.when, sort=True)
    is_counted = is_due & (listed.is_first | listed.is_first_of_outcome)
    visits = _as_visits(listed, batch).take(is_counted)

    rows_by_level = {}
    histories = {}
    for level, pair, rows in cutoffs.by_level(listed.level, len(batch)):
        rows_by_level[level] = rows[is_counted]
        own = visits.take(rows[is_counted])
        if not len(own.y):
            continue
        if has_outcomes:
            watches = limits_to_watch(pair, own)
        else:
            watches = shares_to_watch(pair, own, is_pooled=cutoffs.provenance.is_pooled)
        for watch in watches:
            histories[level, watch.measure] = history_of(watch, own)
    if not histories:
        raise InputError(
            "these cut-offs set no limit that any of these patients could break"
        )
    history = pd.concat(histories, names=["level", "measure", "batch"]).reset_index()
    rows_so_far = np.bincount(visits.batch, visits.is_first).cumsum().astype(int)
    history["row"] = rows_so_far[history["batch"]]
    history["batch"] = dates[history["batch"]]
    summary = _summary(history)

    verdict = State.QUIET
    cause = None
    if summary["alarm_row"].notna().any() and not listed.may_have_wrong_outcomes:
        verdict = State.BROKEN if has_outcomes else State.CHANGED
    elif listed.why_patients_are_unclear:
        cause = listed.why_patients_are_unclear
    elif has_outcomes:
        cause = find_blind_spot(
            cutoffs,
            visits,
            rows_by_level=rows_by_level,
            summary=summary,
            others_negative=others_negative,
        )
    return Monitored(
        verdict=State.CANNOT_TELL if cause else verdict,
        summary=summary,
        history=history,
        cause=cause,
        n_patients=int(visits.is_first.sum()),
        n_not_due=n_not_due,
    )


def _is_due(when: NDArray[Any], wait: float | None) -> Flags:
    """Mark the rows that are old enough.

    The outcomes play no part, or they would bias it.
    """
    if wait is None:
        return np.ones(len(when), bool)
    times = pd.Series(when).infer_objects()
    if pd.api.types.is_numeric_dtype(times):
        return (times.max() - times >= wait).to_numpy()
    times = pd.to_datetime(times)
    return ((times.max() - times) / pd.Timedelta(days=1) >= wait).to_numpy()


def _as_visits(listed: Listed, batch: NDArray[Any]) -> Visits:
    n_rows = len(batch)
    if listed.y is None:
        # Every decision is known, so an audit plays no part.
        y = np.full(n_rows, np.nan)
        audit_share = np.ones(n_rows)
        is_followed = np.ones(n_rows, bool)
    else:
        y = listed.y
        audit_share = listed.audit_share
        is_followed = (listed.decision != CLEAR) | listed.is_drawn
    return Visits(
        decision=listed.decision,
        y=y,
        batch=batch,
        audit_share=audit_share,
        is_followed=is_followed,
        is_first=listed.is_first,
        is_first_of_outcome=listed.is_first_of_outcome,
    )


def _audited(
    audit: ArrayLike | None,
    drawn: ArrayLike | None,
    decision: NDArray[np.str_],
    when: NDArray[Any],
) -> tuple[Floats, Flags]:
    """Give each row's share and whether it was drawn.

    Refuse an audit that voids the promise.
    """
    n_rows = len(decision)
    share = checks.numbers(1.0 if audit is None else audit, "audit")
    share = checks.per_case(
        share if share.ndim else np.full(n_rows, share), n_rows, "audit"
    )
    if not ((share > 0) & (share <= 1)).all() or (drawn is None and share.min() < 1):
        raise InputError(
            "an audit needs a share above 0 and up to 1, and who was `drawn`"
        )
    if drawn is None:
        return share, np.ones(n_rows, bool)
    marks = pd.Series(checks.per_case(drawn, n_rows, "drawn"), dtype=object)
    if len(odd := marks[~marks.isin([True, False])]):
        raise InputError(
            f"drawn must be True or False for each patient, and holds {odd.iloc[0]!r}"
        )
    is_drawn = marks.to_numpy(bool)
    is_cleared = decision == CLEAR
    if audit is None or (is_cleared & ~is_drawn & (share == 1)).any():
        raise InputError("drawn needs `audit`, the share of the cleared that was drawn")
    # The bets are sized by the share, which therefore must not give away the decision.
    has_both_kinds = is_cleared.any() and not is_cleared.all()
    follows_decision = has_both_kinds and np.array_equal(share < 1, is_cleared)
    varies_in_a_batch = pd.Series(share).groupby(when).nunique().max() > 1
    if follows_decision or varies_in_a_batch:
        raise InputError(
            "audit must be one share for all the rows of a batch, whether they are "
            "cleared or not"
        )
    return share, is_drawn


def _summary(history: pd.DataFrame) -> pd.DataFrame:
    """Give each watch's latest state, and when each of the two looks first reached the
    alarm.
    """
    keys = ["level", "measure"]
    summary = history.drop_duplicates(keys, keep="last").set_index(keys)

    def first_alarm(evidence: str) -> pd.DataFrame:
        return history[history[evidence] >= history["alarm_at"]].groupby(keys).first()

    alarm = first_alarm("evidence")
    summary["alarm_row"] = alarm["row"].astype("Int64")
    summary["alarm_batch"] = alarm["batch"]
    second_alarm = first_alarm("second_evidence")
    summary["second_alarm_row"] = second_alarm["row"].astype("Int64")
    summary["second_alarm_batch"] = second_alarm["batch"]
    return summary.drop(columns=["batch", "row"]).reset_index()
