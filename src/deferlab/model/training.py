"""Fitting a cohort's model, and setting its cut-offs on patients whom it never saw.

The command `fit`, Python's `deferlab.fit` and the workflow's target all call
`fit_model`.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from deferlab.checks import Floats
from deferlab.config.cohort import Limits
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import feature_schema, group_column, refuse_unfit
from deferlab.ensemble import members, spaces, splits, stock
from deferlab.ensemble.recipe import Recipe, describe_training
from deferlab.ensemble.splits import Sample
from deferlab.errors import InputError, listing
from deferlab.logs import collected
from deferlab.model.arrays import ArrayClassifier
from deferlab.model.division import Division, Patients, divide, refuse_too_few
from deferlab.model.external_rows import predict_external, trial_on
from deferlab.model.fitted_model import FittedModel, model_id
from deferlab.model.guard import CohortFacts, find_unfamiliar
from deferlab.model.own_estimator import OwnEstimator
from deferlab.model.stored_rows import find_stored_rows, forget_weights, is_kernel_svc
from deferlab.model.to_arrays import refuse_if_different, to_arrays
from deferlab.rows import KnownRows
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.headcount import Headcount

_ROWS_COMPARED = 200

# The name under which a model holds the user's own estimator.
OWN = "estimator"


def plan_fit(cohort: CohortData, recipes: Sequence[Recipe]) -> Division:
    """Divide the patients as `fit_model` will, and refuse a cohort that it would
    refuse.
    """
    refuse_unfit(cohort.dataset)
    recipe = recipes[0]
    division = divide(cohort.dataset, cohort.entry, recipe.model_seed)
    folds = max(recipe.folds, recipe.calibration_folds)
    refuse_too_few(division, cohort.entry.limits, folds=folds)
    return division


def fit_model(
    cohort: CohortData,
    recipes: Sequence[Recipe],
    *,
    estimator: OwnEstimator | None = None,
    on_progress: Callable[[str], None] = lambda line: None,
) -> FittedModel:
    """Fit the model to deploy and, if the cohort has `limits`, set its cut-offs.

    The model is then fitted on the patients who are not held back, and never again.
    Any external rows test the cut-offs, which store the verdicts.

    Parameters
    ----------
    cohort : CohortData
        It is refused if rows were copied, if a feature is suspect and not under `keep`,
        or if it has too few patients of an outcome.
    recipes : sequence of Recipe
        The learners. One that stores rows is left out, and if no other is left the fit
        is refused. The first one's seed also shuffles the patients.
    estimator : OwnEstimator, default=None
        Takes the place of the learners.
    on_progress : function, default=one that does nothing
        Is given a line as each learner starts.
    """
    dataset = cohort.dataset
    entry = cohort.entry
    train, held = plan_fit(cohort, recipes)
    with collected() as messages, threadpool_limits(1):
        if estimator:
            seed = recipes[0].model_seed
            own = estimator.fitted_on(
                train.sample.values, train.sample.label, seed=seed
            )
            classifiers: dict[str, Any] = {OWN: own}
        else:
            classifiers = _fit_learners(train.sample, recipes, on_progress)
    schema = feature_schema(dataset, entry)
    model = FittedModel(
        dataset.name,
        dataset.tau,
        schema=schema,
        cohort=CohortFacts.of(
            Sample.of(dataset).values, schema, group_column(dataset, entry)
        ),
        classifiers=classifiers,
        run=None if estimator else dataset.run_id(describe_training(recipes)),
        id_column=entry.id,
        outcome=dataset.outcome,
        training_rows=KnownRows.of(train.sample.values, train.ids, train.sample.groups),
        trained_on=Headcount.of(train.sample.label, train.sample.groups),
        warnings=[text for level, text in messages if level >= logging.WARNING],
        left_out=[]
        if estimator
        else sorted({each.model for each in recipes} - classifiers.keys()),
    )
    model = replace(
        model, id=model_id(model, _answers_of_objects(model, train.sample.values))
    )
    if not entry.limits:
        return model
    origin = replace(
        model.origin, censored=dataset.censored, censoring=dataset.censoring
    )
    cutoffs = _cutoffs(model, held, entry.limits).with_provenance(
        origin=origin, outcome=model.outcome
    )
    if cohort.external:
        trial = trial_on(predict_external(model, cohort), model, cutoffs)
        cutoffs = cutoffs.with_provenance(verdicts=trial.verdicts)
    return replace(model, cutoffs=cutoffs)


def _fit_learners(
    train: Sample, recipes: Sequence[Recipe], on_progress: Callable[[str], None]
) -> dict[str, Any]:
    """Fit each learner that keeps no patient's row, in the order of their names."""
    wanted = [recipe for recipe in recipes if not is_kernel_svc(recipe)]
    classifiers = {}
    for place, recipe in enumerate(
        sorted(wanted, key=lambda recipe: recipe.model), start=1
    ):
        on_progress(f"Training {place} of {len(wanted)}: {recipe.learner.label}")
        if (classifier := _fit(train, recipe)) is not None:
            classifiers[recipe.model] = classifier
    if not classifiers:
        raise InputError(
            f"a model of {listing(recipe.model for recipe in recipes)} would hold "
            "patients' rows, and so could not be deployed: add a learner such as "
            "logistic to `models`"
        )
    return classifiers


def _fit(train: Sample, recipe: Recipe) -> Any:
    """Search as a member does, and fit the winner.

    Gives None if it keeps training rows.

    The winner is fitted with its own library, since the compiled forests keep no trees,
    and their draws depend on the rows that they predict.
    """
    # Fixed settings need no search, and so need not load the compiled learners.
    settings = (
        members.search(train, recipe)
        if recipe.searches
        else spaces.candidates(recipe)[0]
    )
    calibrated = stock.fit(train, recipe, settings)
    if arrays := to_arrays(calibrated, recipe.model, train.is_categorical):
        refuse_if_different(arrays, calibrated, train.values[:_ROWS_COMPARED])
        return arrays
    forget_weights(calibrated)
    fitted_on, _ = splits.calibration_folds(train, recipe)[0]
    learner = calibrated.calibrated_classifiers_[0].estimator["model"]
    return None if find_stored_rows(learner, len(fitted_on)) else calibrated


def _answers_of_objects(model: FittedModel, values: Floats) -> list[Floats]:
    """Give the answers of the learners that are objects, which have no stable bytes."""
    objects = [
        each
        for each in model.classifiers.values()
        if not isinstance(each, ArrayClassifier)
    ]
    return [each.predict_proba(values) for each in objects]


def _cutoffs(model: FittedModel, held: Patients, limits: Limits) -> Cutoffs:
    sample = held.sample
    p = model.probability(sample.values)
    found = held.set_cutoffs(p, limits, model.tau)
    rows = KnownRows.of(np.column_stack([sample.label, p]), held.ids, sample.groups)
    is_unfamiliar = find_unfamiliar(sample.values, model.schema, model.cohort).astype(
        bool
    )
    found = found.with_shares(p, held.level, is_unfamiliar=is_unfamiliar)
    return found.with_provenance(rows=rows)
