"""Ensembles that meet a shifted population, or are trained on noisy labels.

Unlike the pooled ensemble, every member here predicts the same held-out cases, so that
cases from inside and outside the training population have pools of one size and one
kind.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from deferlab.checks import Floats
from deferlab.config.cohort import Cohort
from deferlab.data import survset
from deferlab.data.cohorts import from_survset
from deferlab.data.dataset import Dataset
from deferlab.ensemble.members import fit_and_predict
from deferlab.ensemble.recipe import Recipe, reseeded
from deferlab.ensemble.splits import Sample, train_and_test
from deferlab.perclass.label_noise import redraw
from deferlab.perclass.scores import case_scores

# SUPPORT's first phase, as rows counted from 1. In the rest, physiology belongs to
# other patients.
_PHASE_ONE = ((1, 832), (1590, 2413), (3233, 4279), (5816, 6731), (7747, 8428))
_POPULATIONS = {
    **dict.fromkeys(("CHF", "COPD", "Cirrhosis"), "familiar"),
    "ARF/MOSF w/Sepsis": "sepsis",
    "Coma": "coma",
}
# The diagnosis, the prognostic scores, what was recorded later, and a copy of
# `num_num_co`.
_NOT_FEATURES = [
    "dzgroup",
    "dzclass",
    "sps",
    "surv2m",
    "surv6m",
    "dnr",
    "sfdm2",
    "adlp",
    "adls",
    "fac_num_co",
]


def support_cohort() -> tuple[Dataset, pd.Series]:
    """Build the cohort of death within 180 days in SUPPORT, with each row's
    population.
    """
    table, factors = survset.load("support2")
    population = table.cells["dzgroup"].map(_POPULATIONS)
    in_phase_one = table.cells.index.isin(
        np.r_[*(slice(a, b + 1) for a, b in _PHASE_ONE)]
    )
    table = replace(table, cells=table.cells[in_phase_one & population.notna()])
    outcome = {"time": "time", "event": "event", "horizon": 180, "censored": "drop"}
    entry = {"name": "SUPPORT", "survset": "support2", **outcome, "drop": _NOT_FEATURES}
    dataset = from_survset(table, factors, Cohort.model_validate(entry))
    return dataset, population[dataset.features.index]


def under_shift(recipes: Sequence[Recipe], seed: int, splits: int) -> pd.DataFrame:
    """Score the held-out familiar patients and the shifted ones, by `population`."""
    dataset, population = support_cohort()
    sample = Sample.of(dataset)
    is_familiar = (population == "familiar").to_numpy()
    familiar = np.flatnonzero(is_familiar)
    parts = train_and_test(sample.take(familiar), seed, recipes[0].study_seed)
    train, test = (familiar[rows] for rows in parts)
    scored = np.r_[test, np.flatnonzero(~is_familiar)]
    scores = _ensemble_scores(
        sample.take(train), sample.values[scored], recipes=recipes, splits=splits
    )
    return scores.assign(population=population.to_numpy()[scored], seed=seed)


def under_noise(
    dataset: Dataset, recipes: Sequence[Recipe], seed: int, splits: int, noise: float
) -> pd.DataFrame:
    """Score a clean test set, after a share of the training labels is redrawn."""
    sample = Sample.of(dataset)
    train_rows, test_rows = train_and_test(sample, seed, recipes[0].study_seed)
    train = sample.take(train_rows)
    draw = reseeded(seed, recipes[0].study_seed)
    noisy = replace(
        train, label=redraw(train.label, len(dataset.classes), share=noise, seed=draw)
    )
    scores = _ensemble_scores(
        noisy, sample.values[test_rows], recipes=recipes, splits=splits
    )
    return scores.assign(noise=noise, seed=seed)


def _ensemble_scores(
    train: Sample, new: Floats, recipes: Sequence[Recipe], splits: int
) -> pd.DataFrame:
    seed = recipes[0].study_seed
    parts = [
        train.take(train_and_test(train, split, seed)[0]) for split in range(splits)
    ]
    members = [
        fit_and_predict(part, new, recipe)[0] for part in parts for recipe in recipes
    ]
    return case_scores(np.array(members), critical=[])
