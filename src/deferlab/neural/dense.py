"""Posteriors of ordinary dense networks: MC dropout, and the deep ensemble."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import jax
import numpy as np
from jax import Array
from numpy.typing import NDArray

from deferlab.config.neural import Dense
from deferlab.neural.images import Images
from deferlab.neural.training import fit, initial_variances, new_key

# Each layer's weights and bias.
Layers = list[tuple[Any, Any]]


def dropout_members(
    train: Images,
    tests: Sequence[NDArray[Any]],
    dense: Dense,
    batch: int,
    rng: np.random.Generator,
) -> list[NDArray[Any]]:
    """Train one network, and predict each test set in passes with dropout left on.

    Each result is members x cases x classes.
    """
    layers = _trained(train, dense, batch=batch, dropout=dense.dropout, rng=rng)
    predict = jax.jit(
        lambda layers, x, key: jax.nn.softmax(
            logits(layers, x, dropout=dense.dropout, key=key)
        )
    )
    keys = [new_key(rng) for _ in range(dense.passes)]
    return [np.array([predict(layers, x, key) for key in keys]) for x in tests]


def ensemble_members(
    train: Images,
    tests: Sequence[NDArray[Any]],
    dense: Dense,
    batch: int,
    rng: np.random.Generator,
) -> list[NDArray[Any]]:
    """Train several networks from their own starts, and predict each test set.

    Each result is members x cases x classes.
    """
    networks = [
        _trained(train, dense, batch=batch, dropout=0, rng=rng)
        for _ in range(dense.ensemble)
    ]
    predict = jax.jit(lambda layers, x: jax.nn.softmax(logits(layers, x)))
    return [np.array([predict(layers, x) for layers in networks]) for x in tests]


def logits(layers: Layers, x: Array, dropout: float = 0, key: Any = None) -> Array:
    """Run a network, with any dropout before its last layer."""
    for weights, bias in layers[:-1]:
        x = jax.nn.relu(x @ weights + bias)
    if dropout:
        x = x * jax.random.bernoulli(key, 1 - dropout, x.shape) / (1 - dropout)
    weights, bias = layers[-1]
    return x @ weights + bias


def _trained(
    train: Images, dense: Dense, batch: int, dropout: float, rng: np.random.Generator
) -> Layers:
    def forward(
        layers: Layers, x: Array, key: Array, epoch: Array
    ) -> tuple[Array, float]:
        return logits(layers, x, dropout=dropout, key=key), 0.0

    widths = [train.values[0].size, *dense.hidden, train.n_classes]
    start = [
        (
            rng.normal(0, variance**0.5, shape).astype(np.float32),
            np.zeros(shape[1], np.float32),
        )
        for shape, variance in zip(
            pairwise(widths), initial_variances(widths), strict=True
        )
    ]
    return fit(
        forward,
        start,
        inputs=train.inputs,
        labels=train.labels,
        batch=batch,
        epochs=dense.epochs,
        rng=rng,
        class_weights=train.class_weights,
    )
