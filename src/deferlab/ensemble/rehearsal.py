"""Training one tiny member, which loads, and if need be compiles, all that a recipe
runs.
"""

from dataclasses import replace

import numpy as np

from deferlab.ensemble.members import fit_and_predict
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Sample
from deferlab.logs import collected


def rehearse(recipe: Recipe) -> None:
    """Compile the kernels of one of the paper's learners, unless they are in the
    cache.
    """
    if recipe.engine != "fast" or recipe.classifier:
        return
    label = np.arange(24) % 2
    values = np.random.default_rng(0).normal(size=(24, 3)) + label[:, None]
    brief = replace(recipe, folds=2, repeats=1, calibration_folds=2)
    with collected():
        fit_and_predict(
            Sample(values, np.zeros(3, bool), label=label, groups=None), values, brief
        )
