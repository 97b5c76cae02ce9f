"""Fitting a cohort's model, and setting its cut-offs on patients whom it never saw."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from deferlab.checks import Floats, Integers
from deferlab.config.cohort import Cohort, Limits
from deferlab.data.cohorts import feature_schema, group_column, refuse_unfit
from deferlab.data.dataset import Dataset
from deferlab.ensemble import members, splits, stock
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Rows, Sample
from deferlab.errors import InputError, listing
from deferlab.files.table import Table
from deferlab.logs import collected
from deferlab.model.arrays import ArrayClassifier
from deferlab.model.external_rows import trial_on, validate
from deferlab.model.fitted_model import FittedModel, Headcount, model_id
from deferlab.model.guard import CohortFacts, find_unfamiliar
from deferlab.model.stored_rows import is_kernel_svc, stores_rows
from deferlab.model.to_arrays import to_arrays
from deferlab.rows import KnownRows, row_hashes, short_digest
from deferlab.selective.cutoffs import Cutoffs, set_cutoffs
from deferlab.selective.holding_back import held_back
from deferlab.selective.levels import level_keys


class _Part(NamedTuple):
    """Some of a cohort's rows, with their IDs and their levels if the cohort has those."""

    sample: Sample
    ids: pd.Series | None
    level: pd.Series | None

    def take(self, rows: Rows) -> "_Part":
        return _Part(
            self.sample.take(rows),
            ids=None if self.ids is None else self.ids.iloc[rows],
            level=None if self.level is None else self.level.iloc[rows],
        )


def fit_model(
    dataset: Dataset, entry: Cohort, recipes: Sequence[Recipe], run: str | None = None
) -> FittedModel:
    """Fit the model to deploy and, if the cohort has `limits`, set its cut-offs.

    The model is then fitted on the patients who are not held back, and never again.
    Any external rows test the cut-offs, which store the verdicts.
    A learner that stores rows is left out, and if no other is left the fit is refused.
    So it is if rows were copied, or if a feature is suspect and not under `keep`.
    """
    refuse_unfit(dataset)
    train, held = _divide(dataset, entry, recipes[0].model_seed)
    with collected() as messages, threadpool_limits(1):
        classifiers = _fit_learners(train.sample, recipes)
    schema = feature_schema(dataset, entry)
    values = Sample.of(dataset).values
    model = FittedModel(
        dataset.name,
        dataset.tau,
        schema=schema,
        cohort=CohortFacts.of(values, schema, group_column(dataset, entry)),
        classifiers=classifiers,
        run=run,
        id_column=entry.id,
        outcome=dataset.outcome,
        training_rows=KnownRows.of(train.sample.values, train.ids, train.sample.groups),
        trained_on=Headcount.of(train.sample.label, train.sample.groups),
        warnings=[text for level, text in messages if level >= logging.WARNING],
        left_out=sorted({recipe.model for recipe in recipes} - classifiers.keys()),
    )
    model = replace(model, id=model_id(model, _answers_of_objects(model, train.sample.values)))
    if not entry.limits:
        return model
    origin = replace(model.origin, censored=dataset.censored)
    cutoffs = replace(_cutoffs(model, held, entry.limits), origin=origin, outcome=model.outcome)
    if entry.external:
        external, _ = validate(model, entry)
        cutoffs = replace(cutoffs, verdicts=trial_on(external, model, cutoffs).verdicts)
    return replace(model, cutoffs=cutoffs)


def _divide(dataset: Dataset, entry: Cohort, seed: int) -> tuple[_Part, _Part]:
    """Shuffle the patients, and give those who train the model and those who are held back."""
    sample = Sample.of(dataset)
    ids = pd.Series(dataset.features.index).map(Table.key) if entry.id else None
    level = None
    if entry.limits and entry.limits.by:
        # The column of the limits' subgroups comes first.
        level = pd.Series(next(iter(dataset.subgroups.values())), name=entry.limits.by)
    rows, patient = _shuffled(sample, ids, level, seed)
    whole = _Part(sample, ids, level).take(rows)
    if sample.groups is not None:
        whole = whole._replace(sample=replace(whole.sample, groups=patient))
    share = entry.limits.share if entry.limits else 0
    is_held = held_back(whole.sample.label, patient, share=share, level=whole.level)
    return whole.take(np.flatnonzero(~is_held)), whole.take(np.flatnonzero(is_held))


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


def _fit_learners(train: Sample, recipes: Sequence[Recipe]) -> dict[str, Any]:
    """Fit each learner that keeps no patient's row, in the order of their names."""
    classifiers = {}
    for recipe in sorted(recipes, key=lambda recipe: recipe.model):
        if not is_kernel_svc(recipe) and (classifier := _fit(train, recipe)) is not None:
            classifiers[recipe.model] = classifier
    if not classifiers:
        raise InputError(
            f"a model of {listing(recipe.model for recipe in recipes)} would hold patients' rows, "
            "and so could not be deployed: add a learner such as logistic to `models`"
        )
    return classifiers


def _fit(train: Sample, recipe: Recipe) -> Any:
    """Search as a member does, and fit the winner. Gives None if it keeps training rows.

    The winner is fitted with its own library, since the compiled forests keep no trees,
    and their draws depend on the rows that they predict.
    """
    calibrated = stock.fit(train, recipe, members.search(train, recipe))
    if arrays := to_arrays(calibrated, recipe.model, train.is_categorical):
        return arrays
    fitted_on, _ = splits.calibration_folds(train, recipe)[0]
    learner = calibrated.calibrated_classifiers_[0].estimator["model"]
    return None if stores_rows(learner, len(fitted_on)) else calibrated


def _answers_of_objects(model: FittedModel, values: Floats) -> list[Floats]:
    """A learner that is kept as an object has no stable bytes, so its answers stand for it."""
    objects = [each for each in model.classifiers.values() if not isinstance(each, ArrayClassifier)]
    return [each.predict_proba(values) for each in objects]


def _cutoffs(model: FittedModel, held: _Part, limits: Limits) -> Cutoffs:
    sample = held.sample
    p = model.probabilities(sample.values).mean(axis=1)
    found = set_cutoffs(
        Cutoffs.asked(**limits.model_dump(exclude={"share", "by"})),
        sample.label,
        p,
        groups=sample.groups,
        tau=model.tau,
        by=held.level,
    )
    rows = KnownRows.of(np.column_stack([sample.label, p]), held.ids, sample.groups)
    is_unfamiliar = find_unfamiliar(sample.values, model.schema, model.cohort).astype(bool)
    return replace(found.with_shares(p, held.level, is_unfamiliar=is_unfamiliar), rows=rows)
