"""Whether cut-offs still keep their limits, by a test that may be repeated at any time.

It is an e-detector (Shin, Ramdas and Rinaldo). docs/monitor.md has the method.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from deferlab import checks
from deferlab.checks import Flags, Floats, Integers
from deferlab.errors import InputError
from deferlab.selective.curves import ratio
from deferlab.selective.cutoffs import CLEAR, FLAG, REVIEW, Cutoffs

QUIET, BROKEN, BROKEN_UNLESS, CHANGED = "quiet", "broken", "broken unless", "changed"
_ODDS_RATIOS = (1.5, 2, 3, 6)
# Half of the stake is bet within this many rows.
_HALF_STAKE = 1000
_LARGEST = 1e300


class Monitored(NamedTuple):
    verdict: str
    summary: pd.DataFrame
    history: pd.DataFrame


class _Patients(NamedTuple):
    fate: NDArray[np.str_]
    y: Floats
    # The number of each one's batch.
    turn: Integers
    # The share of the cleared that was drawn, and who is followed up.
    audit: Floats
    is_followed: Flags


class _Watch(NamedTuple):
    """A share that has a limit. A row that may prove to be watched `is_hit` if it would count."""

    measure: str
    limit: float
    alarm_at: float
    is_hit: Flags
    is_watched: Flags
    is_blank: Flags


def monitor(
    cutoffs: Cutoffs,
    decision: ArrayLike,
    y: ArrayLike | None = None,
    batch: ArrayLike | None = None,
    *,
    by: ArrayLike | None = None,
    audit: ArrayLike = 1.0,
    drawn: ArrayLike | None = None,
) -> Monitored:
    """Watch the limits of cut-offs in use. Give all rows so far, one for each patient.

    While the limits hold, the chance of ever raising an alarm is at most 1 less their confidence.

    Parameters
    ----------
    cutoffs : Cutoffs
    decision : array of `clear`, `flag` and `review`
    y : array of 0, 1 and NaN, default=None
        NaN is pending. With no outcome at all, the shares cleared and flagged are watched instead.
    batch : array, default=None
        When each was decided, as dates or numbers. If None, all rows are one batch.
    by : array, default=None
        Each patient's level, for cut-offs by subgroup.
    audit : float or array, default=1.0
        The chance with which a cleared patient was drawn, beforehand, to be followed up.
    drawn : array of bool, default=None
        Who was drawn. An audit needs it.

    Returns
    -------
    Monitored
        Its `verdict` is `quiet`, `broken`, `broken unless` (the pending differ from the rest) or
        `changed`. `summary` has each `level` and `measure`, with its `share`, `evidence` and any
        `alarm_row` and `alarm_batch`. `history` has the share and the evidence after each batch.

    Examples
    --------
    >>> from deferlab import find_cutoffs
    >>> cutoffs = find_cutoffs([0, 1] * 50, [0.2, 0.7] * 50, missed=0.1, false_alarm=0.25)
    >>> found = monitor(cutoffs, ["clear"] * 8, [1] * 8, batch=range(8))
    >>> found.verdict, found.summary["evidence"].round(4).tolist()
    ('quiet', [23.5138, 1.0])
    """
    fate = np.asarray(decision, str)
    if fate.ndim != 1 or not (n := len(fate)) or not np.isin(fate, (CLEAR, FLAG, REVIEW)).all():
        raise InputError("decision must hold `clear`, `flag` or `review` for each patient")
    y = np.full(n, np.nan) if y is None else checks.per_case(checks.numbers(y, "y"), n, "y")
    checks.outcomes(np.nan_to_num(y), n)
    when = np.zeros(n) if batch is None else checks.per_case(batch, n, "batch")
    if pd.isna(when).any() or isinstance(when[0], str):
        raise InputError("batch must hold a date or a number for each patient, and not text")
    turn, dates = pd.factorize(when, sort=True)
    patients = _Patients(fate, y, turn, *_audited(audit, drawn, fate))
    if has_no_outcomes := np.isnan(y).all():
        patients = patients._replace(audit=np.ones(n), is_followed=np.ones(n, bool))

    histories: dict[tuple[str, str], pd.DataFrame] = {}
    for level, pair, rows in cutoffs.by_level(by, n):
        own = _Patients._make(values[rows] for values in patients)
        watches = _shares(pair, own, cutoffs.approximate) if has_no_outcomes else _limits(pair, own)
        histories |= {(level, w.measure): _history(w, own) for w in watches if rows.any()}
    if not histories:
        raise InputError("these cut-offs set no limit that any of these patients could break")
    history = pd.concat(histories, names=["level", "measure", "batch"]).reset_index()
    history["row"] = np.bincount(turn).cumsum()[history["batch"]]
    history["batch"] = dates[history["batch"]]
    summary = _summary(history)
    if summary["alarm_row"].notna().any():
        return Monitored(CHANGED if has_no_outcomes else BROKEN, summary, history)
    is_doubtful = summary["alarm_row_without_blanks"].notna().any()
    return Monitored(BROKEN_UNLESS if is_doubtful else QUIET, summary, history)


def _audited(
    audit: ArrayLike, drawn: ArrayLike | None, fate: NDArray[np.str_]
) -> tuple[Floats, Flags]:
    share = checks.numbers(audit, "audit")
    share = checks.per_case(share if share.ndim else np.full(len(fate), share), len(fate), "audit")
    if not ((share > 0) & (share <= 1)).all() or (drawn is None and share.min() < 1):
        raise InputError("an audit needs a share above 0 and up to 1, and who was `drawn`")
    is_drawn = True if drawn is None else checks.per_case(drawn, len(fate), "drawn").astype(bool)
    return share, (fate != CLEAR) | is_drawn


def _limits(pair: Cutoffs, patients: _Patients) -> Iterator[_Watch]:
    fate, y, is_followed = patients.fate, patients.y, patients.is_followed
    for measure, limit, wrong, label in (
        ("missed", pair.missed, CLEAR, 1),
        ("false_alarm", pair.false_alarm, FLAG, 0),
    ):
        if limit is not None and limit < 1:
            is_watched, is_blank = is_followed & (y == label), is_followed & np.isnan(y)
            yield _Watch(measure, limit, 1 / pair.risk, fate == wrong, is_watched, is_blank)


def _shares(pair: Cutoffs, patients: _Patients, is_approximate: bool) -> Iterator[_Watch]:
    """Each limit is the stored share, plus the margin of Dvoretzky, Kiefer and Wolfowitz."""
    if is_approximate or pair.cleared is None or pair.flagged is None:
        raise InputError(
            "with no outcomes, only exact cut-offs of format version 2 can be monitored: give the "
            "outcomes, or set the cut-offs again on one fixed model"
        )
    risk, everyone = 1 - (pair.confidence or 0.95), np.ones(len(patients.fate), bool)
    margin = math.sqrt(math.log(4 / risk) / (2 * pair.patients))
    for measure, share, is_hit in (
        ("cleared", pair.cleared, patients.fate == CLEAR),
        ("not_cleared", 1 - pair.cleared, patients.fate != CLEAR),
        ("flagged", pair.flagged, patients.fate == FLAG),
        ("not_flagged", 1 - pair.flagged, patients.fate != FLAG),
    ):
        if share + margin < 1:
            yield _Watch(measure, share + margin, 8 / risk, is_hit, everyone, ~everyone)


def _history(watch: _Watch, patients: _Patients) -> pd.DataFrame:
    """The counts and the evidence so far, after each batch."""
    batches, place = np.unique(patients.turn, return_inverse=True)
    q, a = patients.audit, watch.limit
    chance = np.where(patients.fate == CLEAR, q, 1)
    odds, unit = (q * a / (1 - a), 1) if watch.measure == "missed" else (a / (q * (1 - a)), q)
    surprise = (watch.is_hit - a) * unit / (a * chance)

    def so_far(values: Floats | Flags) -> Floats:
        return np.bincount(place, values).cumsum()

    unspent = _HALF_STAKE / (np.r_[0, np.bincount(place).cumsum()] + _HALF_STAKE)
    safe, hopeful = [], []
    for r in _ODDS_RATIOS:
        log_factor = np.log1p((1 - (1 + odds) / (1 + r * odds)) * surprise)
        known = np.bincount(place, log_factor * watch.is_watched)
        # A blank takes the smaller of its two factors, so filling it can only raise the evidence.
        pending = np.bincount(place, log_factor.clip(max=0) * watch.is_blank)
        hopeful.append(_wealth(known, -np.diff(unspent)))
        safe.append(_wealth(known + pending, -np.diff(unspent)) if pending.any() else hopeful[-1])
    is_counted = watch.is_watched & watch.is_hit
    columns = {
        "limit": a,
        "alarm_at": watch.alarm_at,
        "followed": so_far(patients.is_followed).astype(int),
        "blank": so_far(watch.is_blank).astype(int),
        "watched": so_far(watch.is_watched).astype(int),
        "counted": so_far(is_counted).astype(int),
        "share": ratio(so_far(is_counted / chance), so_far(watch.is_watched / chance)),
        "evidence": np.mean(safe, axis=0) + unspent[1:],
        "evidence_without_blanks": np.mean(hopeful, axis=0) + unspent[1:],
    }
    return pd.DataFrame(columns, batches)


def _wealth(log_factors: ArrayLike, stakes: Floats) -> Floats:
    """Of one bet, which takes a new stake at every batch."""
    with np.errstate(over="ignore"):
        factors = np.exp(log_factors)
    wealth, after_each = 0.0, []
    for stake, factor in zip(stakes.tolist(), factors.tolist(), strict=True):
        wealth = min((wealth + stake) * factor, _LARGEST)
        after_each.append(wealth)
    return np.array(after_each)


def _summary(history: pd.DataFrame) -> pd.DataFrame:
    keys = ["level", "measure"]
    summary = history.drop_duplicates(keys, keep="last").set_index(keys)
    for suffix in ("", "_without_blanks"):
        first = history[history[f"evidence{suffix}"] >= history["alarm_at"]].groupby(keys).first()
        summary[f"alarm_row{suffix}"] = first["row"].astype("Int64")
        summary[f"alarm_batch{suffix}"] = first["batch"]
    return summary.drop(columns=["batch", "row"]).reset_index()
