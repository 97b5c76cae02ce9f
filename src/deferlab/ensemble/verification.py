"""Retraining archived members, to show that today's code still gives them."""

import numpy as np
import pandas as pd

from deferlab.data.cohorts import build_cohort
from deferlab.data.grid import Condition
from deferlab.data.synthetic import generate
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.members import train_member
from deferlab.ensemble.recipe import Recipe

# Another processor's rounding can stop libsvm or L-BFGS a step sooner, within their tolerances.
# Another seed or another split rule moves a member ten times as far.
TOLERANCE = 0.002


def verify(archive: Archive, per_model: int, seed: int) -> pd.DataFrame:
    """One row for each randomly chosen member: how far its retrained predictions lie."""
    rng, rows = np.random.default_rng(seed), []
    for model in np.repeat(archive.settings["models"], per_model).tolist():
        name = str(rng.choice(sorted(archive.definitions)))
        split = int(rng.integers(archive.settings["splits"]))
        definition = archive.definitions[name]
        dataset = (
            build_cohort(definition) if "name" in definition else generate(Condition(**definition))
        )
        members = archive.members(name, dataset)
        stored = members[(members["model"] == model) & (members["split"] == split)]
        fresh = train_member(dataset, Recipe.from_config(archive.settings, model), split)
        both = fresh.merge(stored, on="row", how="outer", suffixes=("", "_stored"))
        difference = (both["probability"] - both["probability_stored"]).abs().max(skipna=False)
        rows.append((name, model, split, difference, TOLERANCE, difference <= TOLERANCE))
    columns = ["dataset", "model", "split", "largest_difference", "tolerance", "agrees"]
    return pd.DataFrame(rows, columns=columns)
