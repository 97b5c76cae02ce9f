"""Everything, but for the data and the split, that decides a member's predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from deferlab.digests import source_digest

Settings = dict[str, Any]

_TRAINING_KEYS = ("engine", "splits", "calibration_folds", "model_seed", "search")
_SHARED_SOURCE = ("recipe", "members", "splits", "spaces", "models", "stock")
_FAST_SOURCE = ("fast/engine", "fast/folds", "fast/platt", "fast/scoring")
_FOREST_SOURCE = ("fast/forests", "kernels/compile", "kernels/lanes", "kernels/rng", "kernels/tree")
_MODEL_SOURCE = {
    "xgboost": ("fast/xgboost", "kernels/compile", "kernels/rng", "kernels/boosting"),
    "random_forest": (*_FOREST_SOURCE, "kernels/random_forest"),
    "extra_trees": (*_FOREST_SOURCE, "kernels/extra_trees"),
    "logistic": ("fast/logistic",),
    "svc": ("fast/svc", "kernels/linear_svc"),
}


@dataclass(frozen=True)
class Recipe:
    """How to search for one model's settings and calibrate the winner."""

    model: str
    space: Mapping[str, Any]
    engine: str = "fast"
    candidates: int = 20
    folds: int = 3
    repeats: int = 5
    seed: int = 42
    score: str = "continuous"
    calibration_folds: int = 5
    model_seed: int = 42

    @classmethod
    def from_config(cls, config: Mapping[str, Any], model: str) -> Self:
        return cls(
            model=model,
            space=dict(sorted(config["spaces"][model].items())),
            engine=config["engine"],
            calibration_folds=config["calibration_folds"],
            model_seed=config["model_seed"],
            **config["search"],
        )

    def source_digest(self) -> str:
        """A hash of the code that this recipe runs, and of no other model's."""
        modules: tuple[str, ...] = _SHARED_SOURCE
        if self.engine == "fast":
            modules += _FAST_SOURCE + _MODEL_SOURCE[self.model]
        return source_digest(*(f"ensemble/{module}.py" for module in modules))


def training_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """The config's keys that decide what the members predict."""
    models = sorted(config["models"])
    spaces = {model: config["spaces"][model] for model in models}
    return {key: config[key] for key in _TRAINING_KEYS} | {"models": models, "spaces": spaces}
