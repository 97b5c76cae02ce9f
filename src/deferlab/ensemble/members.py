"""A member: one model, searched and calibrated on one split, and its test
predictions.
"""

import json
import logging
from contextlib import AbstractContextManager
from functools import cache
from types import ModuleType

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from deferlab.checks import Floats
from deferlab.data.dataset import Dataset
from deferlab.ensemble import spaces
from deferlab.ensemble.fast import engine as fast
from deferlab.ensemble.recipe import Recipe, Settings
from deferlab.ensemble.splits import Sample, train_and_test
from deferlab.extensions import load

logger = logging.getLogger(__name__)


def train_member(dataset: Dataset, recipe: Recipe, split: int) -> pd.DataFrame:
    """Train one member, and give a row for each of its test cases.

    Each has its `row` in the data set, its probabilities, and the winning `settings`.

    Two classes give the positive one's `probability`; more give `probability_0` and so
    on.
    """
    sample = Sample.of(dataset)
    train_rows, test_rows = train_and_test(sample, split, recipe.study_seed)
    test_rows = np.sort(test_rows)
    train = sample.take(train_rows)
    new = sample.values[test_rows]
    probabilities, winner = fit_and_predict(train, new, recipe)

    if probabilities.shape[1] == 2:
        columns = {"probability": probabilities[:, 1]}
    else:
        columns = {
            f"probability_{k}": column for k, column in enumerate(probabilities.T)
        }
    return pd.DataFrame({"row": test_rows, **columns, "settings": json.dumps(winner)})


def fit_and_predict(
    train: Sample, new: Floats, recipe: Recipe
) -> tuple[Floats, Settings]:
    """Give the calibrated winner's probabilities for the new rows, and its settings.

    The work runs on one thread, so that no sum's order depends on the core count.
    """
    winner, engine = _search(train, recipe)
    with _one_thread(recipe, engine):
        return engine.predict(train, new, recipe, winner), winner


def search(train: Sample, recipe: Recipe) -> Settings:
    """Find the settings that win the search."""
    return _search(train, recipe)[0]


def _search(train: Sample, recipe: Recipe) -> tuple[Settings, ModuleType]:
    candidates = spaces.candidates(recipe)
    engine = _engine(train, recipe, candidates)
    with _one_thread(recipe, engine):
        best = engine.search(train, recipe).argmax() if len(candidates) > 1 else 0
    return candidates[best], engine


def _one_thread(recipe: Recipe, engine: ModuleType) -> AbstractContextManager[object]:
    learner = recipe.learner.fast if engine is fast else recipe.learner.classifier
    return _thread_pools(learner).limit(limits=1)


@cache
def _thread_pools(learner: str) -> ThreadpoolController:
    """Make a controller of threads, once the learner's libraries are loaded."""
    load(learner)
    return ThreadpoolController()


def _engine(train: Sample, recipe: Recipe, candidates: list[Settings]) -> ModuleType:
    if recipe.engine == "fast":
        if not (obstacle := fast.obstacle(train, recipe, candidates)):
            return fast
        logger.info("%s uses the stock engine: %s", recipe.model, obstacle)
    # Imported here, since it brings in learners that a fast job does not use.
    from deferlab.ensemble import stock

    return stock
