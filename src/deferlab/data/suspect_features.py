"""Features that will not be known, or will mean nothing, when the model meets a new
patient.

A model that leans on one looks excellent on its cohort, and then clears the sick.
"""

import re

import numpy as np
import pandas as pd

from deferlab.files.keys import folded
from deferlab.files.patients import ID_NAME

# A single feature that ranks the outcome this well was probably recorded after it.
LEAKING_AUROC = 0.98
_ROW_NAMES = ("index", "level_0", "row")
# So many whole numbers from so narrow a range are all different only by design.
_FEWEST_IN_A_RUN = 100
_WIDEST_RUN = 3

_SPAN = r"(?:time|days?|weeks?|months?|years?|yrs?|mos?|duration|length|period)"
_FOLLOW_UP = r"(?:fu|fup|follow ?up)"
_END = (
    r"(?:death|event|relapse|recurrence|progression|censor(?:ed|ing)?"
    rf"|last (?:seen|contact)|(?:last )?{_FOLLOW_UP})"
)
_FOLLOW_UP_NAME = re.compile(
    "|".join(
        [
            rf"time(?: ?{_SPAN})?",
            rf"(?:{_FOLLOW_UP}|surv|survival)(?: ?{_SPAN})*",
            rf"(?:os|dfs|pfs|rfs|efs|obs|observation|{_END})(?: ?{_SPAN})+",
            rf"(?:{_SPAN} ?)+(?:to|until|of)? ?{_END}(?: ?{_SPAN})?",
            rf"{_SPAN} (?:survived|followed|alive)",
            r"n ?days|tte|stime|dtime|rtime|lenfol",
        ]
    )
)

# A name's words, also where capitals alone divide them, and its numbers.
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_DATE_WORDS = {"date", "datetime", "timestamp", "dob"}
_JOINED_DATE = (
    r"(?:adm|admit|admission|birth|visit|entry|index|start|end|dx|op|rand)date"
    r"|dateof\w+"
)
_YEAR_WORDS = {"year", "yr"}
# Beside one of these, a year is a length of time, as in `visits_last_year`.
_SPAN_WORDS = {
    "age",
    "old",
    "pack",
    "per",
    "last",
    "past",
    "prior",
    "previous",
    "within",
    "first",
    "duration",
    "risk",
    "one",
    "1",
    "2",
    "3",
    "5",
    "10",
}


def suspect_features(features: pd.DataFrame, label: pd.Series) -> dict[str, str]:
    """Give each feature that a model should not go by, and what to tell the user about
    it.
    """
    aurocs = pd.concat(
        [_aurocs(features, label == k) for k in label.unique()], axis=1
    ).max(axis=1)
    found = {}
    for name, column in features.items():
        is_numeric = column.dtype != "category"
        if is_numeric and _is_an_id(name, column):
            found[name] = (
                f"{name} looks like an ID. List it under `id` or `drop`, or under "
                "`keep` if it is a measurement."
            )
        elif is_numeric and _FOLLOW_UP_NAME.fullmatch(
            re.sub(r"[\W_]+", " ", folded(name)).strip()
        ):
            found[name] = (
                f"{name} is named like a time of follow-up, which is not known for a "
                "new patient. List it under `drop`, or under `keep` if it is known at "
                "the time of prediction."
            )
        elif _is_a_date(name, column):
            found[name] = (
                f"{name} is named for a date or a year, so later patients will lie "
                "outside its range. List it under `drop`, or under `keep` if it is no "
                "date."
            )
        elif aurocs[name] >= LEAKING_AUROC:
            found[name] = (
                f"{name} alone all but determines the outcome (AUROC "
                f"{aurocs[name]:.3f}). List it under `drop`, or under `keep` if it is "
                "known at the time of prediction."
            )
    return found


def _is_an_id(name: str, column: pd.Series) -> bool:
    values = column.to_numpy()
    if ID_NAME.fullmatch(folded(name)) or folded(name) in _ROW_NAMES:
        return bool(column.nunique() > len(column) / 2)
    if not (values % 1 == 0).all() or not column.is_unique:
        return False
    if column.is_monotonic_increasing or column.is_monotonic_decreasing:
        return True
    return len(values) >= _FEWEST_IN_A_RUN and np.ptp(values) < _WIDEST_RUN * len(
        values
    )


def _is_a_date(name: str, column: pd.Series) -> bool:
    words = set(map(folded, re.findall(_WORD, name)))
    if words & _DATE_WORDS or any(re.fullmatch(_JOINED_DATE, word) for word in words):
        return True
    if words & _YEAR_WORDS and not words & _SPAN_WORDS:
        return True
    # As in `birthyear` or `years`, where only the values can tell a date from a span.
    numbers = pd.to_numeric(column.dropna().astype(object), errors="coerce")
    is_calendar_year = numbers.between(1900, 2100)
    return bool(re.search("year|yr", folded(name)) and is_calendar_year.all())


def _aurocs(features: pd.DataFrame, is_member: pd.Series) -> pd.Series:
    """Each feature's best of ranking by its value, either way round, and by its being
    missing.
    """
    numbers = features.select_dtypes(float)
    member = is_member.to_numpy()
    values = numbers.to_numpy()
    rates = {}
    for name, column in features.select_dtypes("category").items():
        codes = column.cat.codes.to_numpy(np.int64) + 1
        sizes = np.bincount(codes)[codes]
        members = np.bincount(codes, member)[codes]
        # A small category takes the overall rate, or it would predict itself.
        rates[name] = np.where(sizes >= 5, members / sizes, member.mean())
    filled = np.where(
        np.isnan(values), np.nanmedian(values, axis=0) if values.size else 0, values
    )
    scores = np.column_stack([filled, np.isnan(values), *rates.values()])
    mean_rank = (
        pd.DataFrame(scores, columns=[*numbers, *numbers, *rates]).rank()[member].mean()
    )
    auroc = (mean_rank - (member.sum() + 1) / 2) / max((~member).sum(), 1)
    return 0.5 + (auroc - 0.5).abs().groupby(level=0).max().reindex(features.columns)
