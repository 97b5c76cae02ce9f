"""Training one posterior, on one core."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from deferlab.config.neural import Dense, LowRank
from deferlab.neural import dense, low_rank
from deferlab.neural.images import Images

_DENSE_POSTERIORS = {
    "dropout": dense.dropout_members,
    "ensemble": dense.ensemble_members,
}


def use_one_core() -> None:
    """Keep JAX to one core, so that no result depends on their number.

    This must come before JAX computes anything.
    """
    jax.config.update("jax_platforms", "cpu")
    os.environ["PJRT_NPROC"] = "1"


def train_and_predict(
    train: Images, tests: Sequence[Images], recipe: Mapping[str, Any], seed: int
) -> list[NDArray[Any]]:
    """Train a recipe's posterior, and give members x cases x classes for each
    test set.
    """
    # A stream of its own, since the label noise is drawn from the same seed.
    (rng,) = np.random.default_rng(seed).spawn(1)
    if recipe.get("class_weight") == "balanced":
        train = train.balanced()
    inputs = [test.inputs for test in tests]
    if "kl_weight" in recipe:
        network = LowRank(**recipe["network"])
        return low_rank.members(
            train, inputs, network=network, kl_weight=recipe["kl_weight"], rng=rng
        )
    members = _DENSE_POSTERIORS[recipe["posterior"]]
    return members(
        train, inputs, dense=Dense(**recipe["dense"]), batch=recipe["batch"], rng=rng
    )
