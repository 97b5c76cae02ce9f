"""Adam over shuffled batches, for any network."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.typing import NDArray

from deferlab.errors import InputError

LEARNING_RATE = 0.001

# From the parameters, a batch's inputs, a key and the epoch, to the logits and a
# penalty.
Forward = Callable[[Any, Array, Array, Array], tuple[Array, Array | float]]

logger = logging.getLogger(__name__)


def fit(
    forward: Forward,
    parameters: Any,
    inputs: NDArray[Any],
    labels: NDArray[np.integer],
    batch: int,
    epochs: int,
    rng: np.random.Generator,
    class_weights: NDArray[Any] | None = None,
) -> Any:
    """Minimise each batch's mean cross-entropy plus the penalty, and give the
    parameters.

    Training that diverges is refused.
    """
    adam = optax.adam(LEARNING_RATE)

    def loss(
        parameters: Any, x: Array, y: Array, real: Array, key: Array, epoch: Array
    ) -> Any:
        logits, penalty = forward(parameters, x, key, epoch)
        by_row = optax.softmax_cross_entropy_with_integer_labels(logits, y)
        if class_weights is not None:
            by_row *= jnp.asarray(class_weights)[y]
        misfit = by_row.mean(where=real)
        return misfit + penalty, misfit

    @jax.jit
    def run_epoch(
        state: Any, x: Array, y: Array, batches: Array, key: Array, epoch: Array
    ) -> Any:
        def step(state: Any, turn: tuple[Array, Array]) -> tuple[Any, Array]:
            parameters, moments = state
            rows, key = turn
            gradient = jax.grad(loss, has_aux=True)
            slope, misfit = gradient(
                parameters, x[rows], y[rows], rows >= 0, key, epoch
            )
            updates, moments = adam.update(slope, moments)
            return (optax.apply_updates(parameters, updates), moments), misfit

        return jax.lax.scan(step, state, (batches, jax.random.split(key, len(batches))))

    state = parameters, jax.jit(adam.init)(parameters)
    x = jnp.asarray(inputs)
    y = jnp.asarray(labels)
    for epoch in range(epochs):
        state, misfits = run_epoch(
            state, x, y, _batches(len(x), batch, rng), new_key(rng), epoch
        )
        misfit = np.asarray(misfits).mean()
        logger.info("Epoch %d of %d: cross-entropy %.4f", epoch + 1, epochs, misfit)
        if not np.isfinite(misfit):
            raise InputError(
                f"training diverged: epoch {epoch + 1} has a cross-entropy of {misfit}"
            )
    return state[0]


def new_key(rng: np.random.Generator) -> Array:
    """Draw a key for JAX from NumPy's generator."""
    return jax.random.key(rng.integers(2**31))


def initial_variances(widths: Sequence[int]) -> list[float]:
    """Give each layer's variance: He's before a ReLU, and Glorot's at the output."""
    return [*(2 / inputs for inputs in widths[:-2]), 2 / (widths[-2] + widths[-1])]


def _batches(n_rows: int, size: int, rng: np.random.Generator) -> NDArray[np.integer]:
    """Batches x rows. A compiled loop needs one shape, so -1 pads the last batch."""
    padding = np.full(-n_rows % size, -1)
    return np.r_[rng.permutation(n_rows), padding].reshape(-1, size)
