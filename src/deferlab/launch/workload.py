"""Roughly how long a cohort takes to train, so that days of work do not start without a
word.
"""

from typing import NamedTuple

from deferlab.config.cohort import ImageFiles
from deferlab.config.neural import BACKBONES
from deferlab.config.schema import Config
from deferlab.data.dataset import Dataset
from deferlab.data.features import encoded_width
from deferlab.ensemble.learners import label_of
from deferlab.ensemble.recipe import Recipe


class _Cost(NamedTuple):
    """CPU seconds for one member, and the power of the number of rows by which they
    grow.
    """

    fixed: float
    searched: float
    growth: float


# From `benchmarks/large_cohort.py costs`, at these sizes, and with the paper's search.
_ROWS = 2500
_COLUMNS = 30
_FITS = 300
_COSTS = {
    "xgboost": _Cost(0.07, 16, 1.3),
    "random_forest": _Cost(0.1, 10, 1.3),
    "extra_trees": _Cost(0.09, 18, 1.3),
    "logistic": _Cost(0.02, 1.2, 1),
    "svc": _Cost(0.5, 11, 2),
}
# The stock engine's search takes at least this many times as long.
_STOCK = 10


def long_training(
    dataset: Dataset, config: Config, images: ImageFiles | None = None
) -> list[str]:
    """Warn if the paper's learners will take over an hour on this cohort."""
    models = [model for model in config.models if model in _COSTS]
    width = (
        BACKBONES[images.backbone].n_features
        if images
        else encoded_width(dataset.features)
    )
    scale = config.splits * width / _COLUMNS / 3600
    hours = {
        m: scale * _seconds(dataset, Recipe.of(config.training(), m)) for m in models
    }
    if config.predictions == "archive" or (total := sum(hours.values())) < 1:
        return []
    costliest = max(models, key=hours.__getitem__)
    return [
        f"Training takes roughly {total:,.0f} CPU-hours, and "
        f"{hours[costliest] / total:.0%} of that is {label_of(costliest)}'s. To "
        f"shorten it, leave {costliest} out of `models`, set fewer `splits`, use the "
        "preset quick, or take a random sample of the patients."
    ]


def _seconds(dataset: Dataset, recipe: Recipe) -> float:
    cost = _COSTS[recipe.model]
    seconds = cost.fixed
    if recipe.searches:
        is_stock = recipe.engine == "stock" or len(dataset.classes) > 2
        fits = recipe.candidates * recipe.folds * recipe.repeats
        seconds += cost.searched * fits / _FITS * (_STOCK if is_stock else 1)
    return seconds * (len(dataset.label) / _ROWS) ** cost.growth
