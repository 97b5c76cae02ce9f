"""Retraining archived members, to show that today's code still gives them."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.data.dataset import Dataset
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.members import train_member
from deferlab.ensemble.recipe import Recipe
from deferlab.errors import InputError, listing

# Another processor's rounding can stop libsvm or L-BFGS a step sooner, within their
# tolerances. Another seed or another split rule moves a member ten times as far.
TOLERANCE = 0.002


def verify(
    archive: Archive, per_model: int, seed: int, trusted: Collection[str] = ()
) -> pd.DataFrame:
    """Retrain some randomly chosen members, and say how far each has moved.

    An archive may be a stranger's, so of the code that it names only the `trusted` is
    imported.
    """
    training = archive.training
    generators = (
        definition.get("generator") for definition in archive.definitions.values()
    )
    if foreign := {*training["learners"].values(), *generators} - {None, *trusted}:
        raise InputError(
            f"the archive was made with {listing(foreign)}: give the config that names "
            "it"
        )

    rng = np.random.default_rng(seed)
    rows = []
    for model in np.repeat(training["models"], per_model).tolist():
        name = str(rng.choice(sorted(archive.definitions)))
        split = int(rng.integers(training["splits"]))
        dataset = _rebuild(archive.definitions[name])
        members = archive.members(name, dataset)
        stored = members[(members["model"] == model) & (members["split"] == split)]
        fresh = train_member(dataset, Recipe.of(training, model), split)
        both = fresh.merge(stored, on="row", how="outer", suffixes=("", "_stored"))
        difference = (
            (both["probability"] - both["probability_stored"]).abs().max(skipna=False)
        )
        rows.append(
            (name, model, split, difference, TOLERANCE, difference <= TOLERANCE)
        )
    columns = ["dataset", "model", "split", "largest_difference", "tolerance", "agrees"]
    return pd.DataFrame(rows, columns=columns)


def _rebuild(definition: Mapping[str, Any]) -> Dataset:
    if "name" in definition:
        return build_cohort(Cohort.from_archive(definition))
    condition = Condition(
        **{k: definition[k] for k in Condition._fields if k in definition}
    )
    return generate(condition, definition.get("generator"), definition.get("seed", 0))
