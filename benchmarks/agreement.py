"""How far the engines' pooled predictions differ, beside how far two stock seeds'
do.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from deferlab.config import resolve
from deferlab.data.cohorts import build_cohort
from deferlab.data.dataset import Dataset
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.members import train_member
from deferlab.ensemble.recipe import Recipe

CONFIG = resolve({"preset": "smoke", "splits": 3})
CONDITIONS = [(300, 0.05, 2.0), (300, 0.3, 0.5), (1000, 0.1, 1.0), (1000, 0.5, 3.0)]


def pooled(dataset: Dataset, engine: str, seed: int) -> pd.Series:
    recipes = [Recipe.of(CONFIG.training(), model) for model in CONFIG.models]
    members = [
        train_member(dataset, replace(recipe, engine=engine, model_seed=seed), split)
        for recipe in recipes
        for split in range(CONFIG.splits)
    ]
    return pd.concat(members).groupby("row")["probability"].mean()


def main() -> None:
    datasets = [
        *(generate(Condition(*c)) for c in CONDITIONS),
        *map(build_cohort, CONFIG.cohorts),
    ]
    print("RMS difference from stock   fast  another seed  ratio")
    for dataset in datasets:
        reference = pooled(dataset, "stock", 42)
        engines, seeds = (
            np.sqrt(np.mean((pooled(dataset, *run) - reference) ** 2))
            for run in (("fast", 42), ("stock", 43))
        )
        print(
            f"{dataset.name:24} {engines:7.4f} {seeds:13.4f} {engines / seeds:6.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
