"""Fitting a cohort's model, and setting its cut-offs on patients whom it never saw."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from deferlab.checks import Flags, Floats, Integers
from deferlab.config.cohort import Cohort, Limits
from deferlab.data.cohorts import feature_schema
from deferlab.data.dataset import Dataset
from deferlab.ensemble import members, stock
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Rows, Sample
from deferlab.files.table import Table
from deferlab.logs import collected
from deferlab.model.arrays import ArrayClassifier
from deferlab.model.fitted_model import FittedModel, Headcount, model_id
from deferlab.model.to_arrays import to_arrays
from deferlab.rows import KnownRows, row_hashes, short_digest
from deferlab.selective.cutoffs import Cutoffs, find_cutoffs
from deferlab.selective.holding_back import held_back
from deferlab.selective.levels import level_keys


def fit_model(
    dataset: Dataset, entry: Cohort, recipes: Sequence[Recipe], run: str | None = None
) -> FittedModel:
    """With `limits`, the model is fitted on the patients who are not held back, and never again."""
    whole = Sample.of(dataset)
    ids = pd.Series(dataset.features.index).map(Table.key) if entry.id else None
    # The column of the limits' subgroups comes first.
    level = next(iter(dataset.subgroups.values())) if entry.limits and entry.limits.by else None
    rows, patient = _shuffled(whole, ids, level, recipes[0].model_seed)
    sample = replace(whole.take(rows), groups=None if whole.groups is None else patient)
    share = entry.limits.share if entry.limits else 0
    is_held = held_back(
        sample.label, patient, share=share, level=None if level is None else level[rows]
    )

    def part(chosen: Flags) -> tuple[Sample, pd.Series | None]:
        return sample.take(np.flatnonzero(chosen)), None if ids is None else ids[rows[chosen]]

    train, train_ids = part(~is_held)
    with collected() as messages, threadpool_limits(1):
        by_name = sorted(recipes, key=lambda recipe: recipe.model)
        classifiers = {recipe.model: _fit(train, recipe) for recipe in by_name}
    model = FittedModel(
        dataset.name,
        dataset.tau,
        feature_schema(dataset, entry),
        classifiers,
        run=run,
        id_column=entry.id,
        training_rows=KnownRows.of(train.values, train_ids, train.groups),
        trained_on=Headcount.of(train.label, train.groups),
        warnings=[text for level, text in messages if level >= logging.WARNING],
    )
    model = replace(model, id=model_id(model, _answers_of_objects(model, train.values)))
    if not entry.limits:
        return model
    held_level = None if level is None else pd.Series(level[rows[is_held]], name=entry.limits.by)
    cutoffs = _cutoffs(model, *part(is_held), held_level, entry.limits)
    origin = replace(model.origin, censored=dataset.censored)
    return replace(model, cutoffs=replace(cutoffs, origin=origin))


def _shuffled(
    sample: Sample, ids: pd.Series | None, level: ArrayLike | None, seed: int
) -> tuple[Rows, Integers]:
    """An order of the rows that depends on their content alone, and each one's patient in it.

    The patients are sorted, and then permuted by a seed that all their rows make. Ordering by
    each row's own hash, or by a fixed seed, would put like patients on one side in every cohort.
    """
    content = row_hashes(np.column_stack([sample.values + 0.0, sample.label]))
    if level is not None:
        content = content ^ row_hashes(level_keys(level, len(content)))
    # IDs only settle the order among rows of the same content.
    names = np.zeros_like(content) if ids is None else row_hashes(ids.to_frame())
    group = np.arange(len(content)) if sample.groups is None else pd.factorize(sample.groups)[0]
    sums = np.zeros((group.max() + 1, 2), np.uint64)
    np.add.at(sums, group, np.column_stack([names, content]))
    by_content = np.lexsort(sums.T)
    rng = np.random.default_rng([seed, int(short_digest(sums[by_content, 1]), 16)])
    patient = rng.permutation(by_content).argsort()[group]
    rows = np.lexsort((names, content, patient))
    return rows, patient[rows]


def _fit(train: Sample, recipe: Recipe) -> Any:
    """Search as a member does, and fit the winner with its own library.

    The compiled forests keep no trees, and their draws depend on the rows that they predict.
    """
    calibrated = stock.fit(train, recipe, members.search(train, recipe))
    return to_arrays(calibrated, recipe.model, train.is_categorical) or calibrated


def _answers_of_objects(model: FittedModel, values: Floats) -> list[Floats]:
    """A learner that is kept as an object has no stable bytes, so its answers stand for it."""
    objects = [each for each in model.classifiers.values() if not isinstance(each, ArrayClassifier)]
    return [each.predict_proba(values) for each in objects]


def _cutoffs(
    model: FittedModel, held: Sample, ids: pd.Series | None, by: pd.Series | None, limits: Limits
) -> Cutoffs:
    p = model.probabilities(held.values).mean(axis=1)
    asked = limits.missed, limits.false_alarm, limits.confidence
    found = find_cutoffs(held.label, p, *asked, held.groups, model.tau, by=by)
    return replace(found, rows=KnownRows.of(np.column_stack([held.label, p]), ids, held.groups))
