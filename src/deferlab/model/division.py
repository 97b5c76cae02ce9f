"""Dividing a cohort's patients into those who train the model and those who are held
back.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deferlab.checks import Floats, Integers
from deferlab.config.cohort import Cohort, Limits
from deferlab.data.dataset import Dataset
from deferlab.ensemble.splits import Rows, Sample
from deferlab.errors import InputError
from deferlab.files.keys import label_key
from deferlab.rows import order_by_content, row_hashes
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import Request
from deferlab.selective.holding_back import held_back
from deferlab.selective.levels import level_keys, levels_of_patients
from deferlab.selective.umbrella import describe_missing_cutoffs, set_cutoffs


class Patients(NamedTuple):
    """Some of a cohort's rows, with their IDs and their levels if the cohort has
    those.
    """

    # Their places in the data set.
    rows: Rows
    sample: Sample
    ids: pd.Series | None
    level: pd.Series | None

    def take(self, rows: Rows) -> "Patients":
        """Give these rows of them, in this order."""
        return Patients(
            self.rows[rows],
            self.sample.take(rows),
            ids=None if self.ids is None else self.ids.iloc[rows],
            level=None if self.level is None else self.level.iloc[rows],
        )

    def set_cutoffs(self, p: Floats, limits: Limits, tau: float) -> Cutoffs:
        """Set cut-offs on their probabilities."""
        asked = Request.checked(
            missed=limits.missed,
            false_alarm=limits.false_alarm,
            confidence=limits.confidence,
        )
        sample = self.sample
        return set_cutoffs(
            asked, sample.label, p, groups=sample.groups, tau=tau, by=self.level
        )


class Division(NamedTuple):
    """A cohort's two parts. Without limits, no one is held back."""

    train: Patients
    held: Patients


def divide(dataset: Dataset, entry: Cohort, seed: int) -> Division:
    """Shuffle the patients, and hold back the share of them that the limits ask for."""
    sample = Sample.of(dataset)
    ids = pd.Series(dataset.features.index).map(label_key) if entry.id else None
    level = None
    if entry.limits and entry.limits.by:
        # The column of the limits' subgroups comes first.
        level = pd.Series(next(iter(dataset.subgroups.values())), name=entry.limits.by)
    rows, patient = _shuffled(sample, ids, level=level, seed=seed)
    whole = Patients(np.arange(len(rows)), sample, ids=ids, level=level).take(rows)
    if sample.groups is not None:
        whole = whole._replace(sample=replace(whole.sample, groups=patient))
    if whole.level is not None:
        # On the whole cohort, since a patient with two levels may not be among the held
        # back.
        levels_of_patients(whole.level, patient)
    share = entry.limits.share if entry.limits else 0
    is_held = held_back(whole.sample.label, patient, share=share, level=whole.level)
    return Division(
        whole.take(np.flatnonzero(~is_held)), whole.take(np.flatnonzero(is_held))
    )


def refuse_too_few(division: Division, limits: Limits | None, *, folds: int) -> None:
    """Refuse a cohort that leaves too few patients of an outcome to train on, or to
    hold back.
    """
    trained = _count_by_outcome(division.train.sample)
    held = _count_by_outcome(division.held.sample)
    for kind in ("positive", "negative"):
        total = trained[kind] + held[kind]
        if not limits and total < folds:
            raise InputError(
                f"there are {total} {kind} patients, and training needs {folds}"
            )
        if limits and total and (not held[kind] or trained[kind] < folds):
            raise InputError(
                f"there are too few {kind} patients: a share of {limits.share:g} holds "
                f"back {held[kind]} of the {total}, where the cut-offs need some and "
                f"training needs {folds}"
            )


def foresee_missing_cutoffs(division: Division, limits: Limits | None) -> list[str]:
    """Say which cut-offs will be missing, which depends on the head counts alone."""
    if not limits:
        return []
    perfect = division.held.sample.label.astype(float)
    closed = describe_missing_cutoffs(
        division.held.set_cutoffs(perfect, limits, tau=0.5)
    )
    remedy = (
        f"Those are the share of {limits.share:g} held back: raise `share` or the "
        "limit."
    )
    return [f"{line} {remedy}" for line in closed]


def _count_by_outcome(sample: Sample) -> dict[str, int]:
    """Count the patients, of whom one positive row makes a positive."""
    patient = np.arange(len(sample.label)) if sample.groups is None else sample.groups
    is_positive = pd.Series(sample.label).groupby(patient).max()
    return {
        "positive": int(is_positive.sum()),
        "negative": int((is_positive == 0).sum()),
    }


def _shuffled(
    sample: Sample, ids: pd.Series | None, level: ArrayLike | None, seed: int
) -> tuple[Rows, Integers]:
    """Give a random order of the rows that their content decides, and each one's
    patient.
    """
    content = row_hashes(np.column_stack([sample.values + 0.0, sample.label]))
    if level is not None:
        content = content ^ row_hashes(level_keys(level, len(content)))
    # IDs only settle the order among rows of the same content.
    names = np.zeros_like(content) if ids is None else row_hashes(ids.to_frame())
    group = (
        np.arange(len(content))
        if sample.groups is None
        else pd.factorize(sample.groups)[0]
    )
    by_content, rng = order_by_content(content, group, ties=names, seed=seed)
    patient = rng.permutation(by_content).argsort()[group]
    rows = np.lexsort((names, content, patient))
    return rows, patient[rows]
