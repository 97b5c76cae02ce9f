"""Search spaces: from the config's notation to the candidates that scikit-learn
draws.
"""

from collections.abc import Mapping
from typing import Any

from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler

from deferlab.ensemble.recipe import Recipe, Settings


def distributions(space: Mapping[str, Any]) -> dict[str, Any]:
    """Turn a space of the config into the lists and distributions of scikit-learn."""
    return {setting: _distribution(values) for setting, values in space.items()}


def candidates(recipe: Recipe) -> list[Settings]:
    """List what `RandomizedSearchCV` would try, in its order.

    Fixed settings give one candidate.
    """
    space = distributions(recipe.space)
    count = recipe.candidates
    if all(isinstance(values, list) for values in space.values()):
        count = min(count, len(ParameterGrid(space)))
    return list(ParameterSampler(space, count, random_state=recipe.seed))


def _distribution(values: Any) -> Any:
    match values:
        case {"range": bounds}:
            return list(range(*bounds))
        case {"uniform": [low, high]}:
            return stats.uniform(low, high - low)
        case {"loguniform": [low, high]}:
            return stats.loguniform(low, high)
        case list():
            return values
        case _:
            return [values]
