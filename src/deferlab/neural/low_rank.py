"""The low-rank variational network: each weight matrix is A B^T, with Gaussian
entries.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from deferlab.config.neural import LowRank
from deferlab.neural.images import Images
from deferlab.neural.training import fit, initial_variances, new_key

# The prior is equal parts of two Gaussians about 0.
PRIOR_SDS = (1.0, math.exp(-6))
WARM_UP_EPOCHS = 10


class Sizes(NamedTuple):
    """How many entries a layer has in each of its two factors, and in its bias."""

    a: int
    b: int
    bias: int


class Layer(NamedTuple):
    """The shape of one layer."""

    inputs: int
    outputs: int
    rank: int

    @property
    def sizes(self) -> Sizes:
        """The lengths of its parts within the network's one vector."""
        return Sizes(self.rank * self.inputs, self.rank * self.outputs, self.outputs)


class Posterior(NamedTuple):
    """Independent Gaussians with SD softplus(rho), for each layer's A^T, B^T and bias
    in turn.

    One long vector trains twice as fast as many narrow matrices.
    """

    mean: Any
    rho: Any


def members(
    train: Images,
    tests: Sequence[NDArray[Any]],
    network: LowRank,
    kl_weight: float,
    rng: np.random.Generator,
) -> list[NDArray[Any]]:
    """Train the posterior, and predict each test set with draws of its weights.

    Each result is members x cases x classes.
    """
    layers = layers_of(
        [train.values[0].size, *network.hidden, train.n_classes], network.rank
    )

    def forward(posterior: Posterior, x: Array, key: Array, epoch: Array) -> Any:
        weights = draw(posterior, key)
        share = kl_weight * jnp.minimum(1, epoch / WARM_UP_EPOCHS) / len(train.labels)
        penalty = share * kl_estimate(posterior, weights) if kl_weight else 0.0
        return logits(layers, weights, x), penalty

    @jax.jit
    def predict(posterior: Posterior, x: Array, key: Array) -> Array:
        return jax.nn.softmax(logits(layers, draw(posterior, key), x))

    start = initial(layers, rng)
    posterior = fit(
        forward,
        start,
        inputs=train.inputs,
        labels=train.labels,
        batch=network.batch,
        epochs=network.epochs,
        rng=rng,
        class_weights=train.class_weights,
    )
    keys = [new_key(rng) for _ in range(network.members)]
    return [
        np.array([predict(posterior, x, key) for key in keys])
        for x in jax.device_put(tests)
    ]


def layers_of(widths: Sequence[int], rank: int) -> list[Layer]:
    """Shape the layers. The last one's rank is its number of classes."""
    ranks = [rank] * (len(widths) - 2) + [widths[-1]]
    return list(map(Layer, widths[:-1], widths[1:], ranks))


def initial(layers: Sequence[Layer], rng: np.random.Generator) -> Posterior:
    """Draw the posterior that training starts from."""
    widths = [layers[0].inputs, *(layer.outputs for layer in layers)]
    means = []
    sds = []
    for layer, variance in zip(layers, initial_variances(widths), strict=True):
        # Factors with this SD would give A B^T the variance of a dense layer.
        scale = (variance / layer.rank) ** 0.25
        bound = (0.55 if layer.rank > 5 else 0.32) * math.sqrt(3) * scale
        a, b, bias = layer.sizes
        means += [rng.uniform(-bound, bound, a + b), np.zeros(bias)]
        sds.append(np.full(a + b + bias, 0.09 * scale))
    rho = np.log(np.expm1(np.concatenate(sds)))
    return Posterior(np.concatenate(means).astype(np.float32), rho.astype(np.float32))


def draw(posterior: Posterior, key: Array) -> Array:
    """Draw one vector of weights from the posterior."""
    noise = jax.random.normal(key, posterior.mean.shape)
    return posterior.mean + jax.nn.softplus(posterior.rho) * noise


def logits(layers: Sequence[Layer], weights: Array, x: Array) -> Array:
    """Run the network that a vector of weights stands for."""
    parts = iter(_split(weights, [size for layer in layers for size in layer.sizes]))
    for depth, layer in enumerate(layers):
        a, b = (next(parts).reshape(layer.rank, -1).T for _ in "ab")
        x = ((jax.nn.relu(x) if depth else x) @ a) @ b.T + next(parts)
    return x


def kl_estimate(posterior: Posterior, weights: Array) -> Array:
    """Estimate the divergence from the prior, without bias, from one draw.

    The prior is a mixture, so the divergence has no closed form.
    """
    entropy = (
        jnp.log(jax.nn.softplus(posterior.rho)) + math.log(2 * math.pi * math.e) / 2
    )
    wide, narrow = (
        -((weights / sd) ** 2) / 2 - math.log(2 * sd * math.sqrt(2 * math.pi))
        for sd in PRIOR_SDS
    )
    return -(entropy + jnp.logaddexp(wide, narrow)).sum()


def _split(weights: Array, sizes: Sequence[int]) -> list[Array]:
    """`jnp.split`, behind a branch that only NaN fails.

    Without the branch, the compiler merges the split into the loops around it, and a
    training step takes ten times as long.
    """
    ends = np.cumsum(sizes)[:-1]
    return jax.lax.cond(
        jnp.isnan(weights[0]),
        lambda: [jnp.full(size, jnp.nan, weights.dtype) for size in sizes],
        lambda: list(jnp.split(weights, ends)),
    )
