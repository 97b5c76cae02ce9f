"""Random numbers for the kernels: SplitMix64, on a state that the caller owns.

numba's own generator has one hidden state per thread, and costs five times as much a
draw.
"""

import numpy as np
from numpy.typing import NDArray

from deferlab.ensemble.kernels.compile import step

State = NDArray[np.uint64]


def seeded(seed: int) -> State:
    """Make a generator's state from a seed."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@step
def bits(state: State) -> np.uint64:
    """Draw 32 random bits."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = state[0]
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed >> np.uint64(32)


@step
def uniform(state: State) -> float:
    """Draw a number in [0, 1)."""
    return float(np.int64(bits(state)) * 2.0**-32)


@step
def below(state: State, bound: int) -> np.uint64:
    """Draw an integer in [0, bound)."""
    return (bits(state) * np.uint64(bound)) >> np.uint64(32)


@step
def draw_without_replacement(
    state: State, items: NDArray[np.uint32], n_drawn: int
) -> int:
    """Move a random item of the rest to `items[n_drawn]`, as Fisher and Yates do."""
    here = np.uint64(n_drawn)
    chosen = here + below(state, len(items) - n_drawn)
    items[here], items[chosen] = items[chosen], items[here]
    return int(np.int64(items[here]))
