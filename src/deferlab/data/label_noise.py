"""Labels with some share redrawn at random."""

import numpy as np

from deferlab.checks import Integers


def redraw(label: Integers, n_classes: int, share: float, seed: int) -> Integers:
    """Within a seed, a larger share redraws the same rows and more."""
    rng = np.random.default_rng(seed)
    turn, drawn = rng.permutation(len(label)), rng.integers(n_classes, size=len(label))
    return np.where(turn < round(share * len(label)), drawn, label)
