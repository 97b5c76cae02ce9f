"""The ensemble fitted once on a whole cohort, to score new patients."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from deferlab.checks import Floats
from deferlab.data.cases import Cases
from deferlab.data.dataset import Dataset
from deferlab.data.feature_schema import Feature, read_features
from deferlab.ensemble import members, stock
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Sample
from deferlab.errors import InputError
from deferlab.files.reading import from_frame
from deferlab.files.table import Table
from deferlab.predictions import Predictions, binary_c_sum


@dataclass(frozen=True)
class FittedModel:
    name: str
    tau: float
    schema: Sequence[Feature]
    # One calibrated scikit-learn classifier for each learner.
    classifiers: Mapping[str, Any]

    def predict(self, patients: pd.DataFrame) -> pd.DataFrame:
        """Each patient's `probability`, its `variance` over the learners, and `predicted`."""
        if not isinstance(patients, pd.DataFrame) or patients.empty:
            raise InputError("give the patients as a DataFrame with rows and named columns")
        table = from_frame("the data frame", patients)
        # Counted from 0, like the rows of every array.
        predictions = self.score(replace(table, cells=table.cells.reset_index(drop=True)))
        for warning in predictions.warnings:
            warnings.warn(warning, stacklevel=2)
        return pd.DataFrame(list_columns(predictions), patients.index)

    def score(self, table: Table) -> Predictions:
        values, found = read_features(table, self.schema)
        by_learner = pd.DataFrame(self.probabilities(values))
        return Predictions.binary(
            by_learner.mean(axis=1, skipna=False),
            self.tau,
            scores={"variance": by_learner.var(axis=1).to_numpy()},
            name=self.name,
            warnings=tuple(found),
        )

    def validate(self, cases: Cases) -> Predictions:
        """The predictions for external cases, with their outcomes and under this model's tau."""
        scored = self.score(cases.table)
        variance, n_learners = (
            scored.scores["variance"],
            np.full(len(scored), len(self.classifiers)),
        )
        return replace(
            scored,
            scores={"variance": variance, "c_sum": binary_c_sum(scored.p, variance, n_learners)},
            label=cases.outcome.label.to_numpy(),
            ids=cases.ids.to_numpy(),
            groups=cases.groups,
            subgroups=cases.subgroups,
            notes=(*cases.table.notes, *cases.outcome.notes),
        )

    def probabilities(self, values: Floats) -> Floats:
        """Rows x learners."""
        with threadpool_limits(1):
            return np.column_stack(
                [classifier.predict_proba(values)[:, 1] for classifier in self.classifiers.values()]
            ).astype(float)


def fit_model(
    dataset: Dataset, schema: Sequence[Feature], recipes: Sequence[Recipe]
) -> FittedModel:
    """Search as a member does, and fit each winner with its own library.

    The compiled forests keep no trees, and their draws depend on the rows that they predict.
    """
    sample, classifiers = Sample.of(dataset), {}
    for recipe in sorted(recipes, key=lambda recipe: recipe.model):
        winner = members.search(sample, recipe)
        with threadpool_limits(1):
            classifiers[recipe.model] = stock.fit(sample, recipe, winner)
    return FittedModel(dataset.name, dataset.tau, schema, classifiers)


def list_columns(predictions: Predictions) -> dict[str, Any]:
    return {
        "probability": predictions.p,
        "variance": predictions.scores["variance"],
        "predicted": predictions.predicted,
    }
