"""Everything, but for the data and the split, that decides a member's predictions."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from deferlab.digests import code_digest
from deferlab.ensemble.learners import LEARNERS, Learner

Settings = dict[str, Any]

# Training imports these for types, messages and files, so no edit to them changes a
# prediction. A checkpoint has its own digest of the data set's values.
_BYSTANDERS = (
    "deferlab.checks",
    "deferlab.data.dataset",
    "deferlab.digests",
    "deferlab.errors",
    "deferlab.extensions",
)


def reseeded(seed: int, study_seed: int) -> int:
    """Mix the config's `seed` into another seed. Its default of 0 changes nothing."""
    if not study_seed:
        return seed
    return int(np.random.default_rng([study_seed, seed]).integers(2**31))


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
    # The config's `seed`, which also draws the splits again.
    study_seed: int = 0
    # For a user's learner, its `module:name`.
    classifier: str | None = None

    @classmethod
    def of(cls, training: Mapping[str, Any], model: str) -> Self:
        """Make one model's recipe, from a config's `training()` or an archive's
        copy.
        """
        study = training.get("seed", 0)
        return cls(
            model=model,
            space=dict(sorted(training["spaces"][model].items())),
            engine=training["engine"],
            calibration_folds=training["calibration_folds"],
            model_seed=reseeded(training["model_seed"], study),
            study_seed=study,
            classifier=training["learners"].get(model),
            **training["search"]
            | {"seed": reseeded(training["search"]["seed"], study)},
        )

    @property
    def learner(self) -> Learner:
        """The paper's learner of this name, or the user's own."""
        return (
            Learner(self.model, self.classifier)
            if self.classifier
            else LEARNERS[self.model]
        )

    @property
    def searches(self) -> bool:
        """Whether any setting has several values to choose from."""
        return any(isinstance(values, dict | list) for values in self.space.values())

    def code_digest(self) -> str:
        """Hash the code that this recipe runs, and no other model's."""
        own = self.classifier or (self.learner.fast if self.engine == "fast" else None)
        references = ["deferlab.ensemble.members", *([own] if own else [])]
        return code_digest(*references, ignoring=_BYSTANDERS)


def describe_training(recipes: Iterable[Recipe]) -> str:
    """Give the text that, with a cohort's rows, ties a run's model to its pooled
    predictions.
    """
    return json.dumps(
        [asdict(each) for each in sorted(recipes, key=lambda each: each.model)]
    )
