"""Does an epistemic score follow noise in the training labels, which it should ignore?

Toure and Stephens measure that by R_rel. For a score S, and the members' mean entropy
A,

    R_rel = (S_noisy / S_clean - 1) / (A_noisy / A_clean - 1),

where each term is a mean over held-out cases whose labels were left alone.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from deferlab.checks import Integers

EPISTEMIC = ("mi", "c_sum")
_SCORES = [*EPISTEMIC, "aleatoric"]


def redraw(label: Integers, n_classes: int, share: float, seed: int) -> Integers:
    """Replace a share of the labels by classes that are drawn uniformly.

    Within a seed, a larger share redraws the same rows and more.
    """
    rng = np.random.default_rng(seed)
    turn = rng.permutation(len(label))
    drawn = rng.integers(n_classes, size=len(label))
    return np.where(turn < round(share * len(label)), drawn, label)


def noise_response_by_seed(scores: pd.DataFrame) -> pd.DataFrame:
    """Give each score's relative `change` from clean labels, and its `r_rel`.

    `scores` has a `noise` and a `seed` for each case. A noise of 0 marks the clean
    labels.
    """
    means = scores.groupby(["noise", "seed"])[_SCORES].mean()
    change = means.drop(index=0).div(means.loc[0], level="seed") - 1
    metrics = {
        "change": change,
        "r_rel": change[list(EPISTEMIC)].div(change["aleatoric"], axis=0),
    }
    long = pd.concat(
        {
            name: table.rename_axis(columns="score").stack()
            for name, table in metrics.items()
        },
        names=["metric"],
    )
    columns = ["seed", "noise", "score", "metric", "value"]
    return long.rename("value").reset_index()[columns]


def noise_table(by_share: Mapping[float, pd.DataFrame]) -> pd.DataFrame:
    """Give each score's `mean`, `change` and `r_rel`, from one run's cases at each
    noise.
    """
    means = pd.DataFrame(
        {share: scores[_SCORES].mean() for share, scores in by_share.items()}
    ).T
    means = means.rename_axis(index="noise", columns="score").sort_index()
    response = noise_response_by_seed(means.reset_index().assign(seed=0))
    wide = response.pivot(index=["noise", "score"], columns="metric", values="value")
    return means.stack().to_frame("mean").join(wide).reset_index()
