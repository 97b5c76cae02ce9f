"""The shift and label-noise experiments' results, as means over seeds with t intervals."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import stats

from deferlab.checks import Integers

SHIFT_SCORES = ("neg_msp", "entropy", "mi", "eu_var", "c_sum", "c_0", "c_1")
EPISTEMIC = ("mi", "c_sum")


def detection(
    familiar: pd.DataFrame, shifted: pd.DataFrame, scores: Iterable[str]
) -> Iterator[tuple[str, str, float]]:
    """Each score's AUROC with the shifted as 1, and the ratio of its means."""
    for score in scores:
        wins = stats.mannwhitneyu(shifted[score], familiar[score]).statistic
        yield score, "auroc", wins / len(shifted) / len(familiar)
        yield score, "ratio", shifted[score].mean() / familiar[score].mean()


def shift_detection(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    unfamiliar = scores.query("population != 'familiar'")
    for (seed, shift), shifted in unfamiliar.groupby(["seed", "population"]):
        familiar = scores[(scores["seed"] == seed) & (scores["population"] == "familiar")]
        rows += [(shift, *row) for row in detection(familiar, shifted, SHIFT_SCORES)]
    return mean_over_seeds(pd.DataFrame(rows, columns=["shift", "score", "metric", "value"]))


def noise_response(scores: pd.DataFrame) -> pd.DataFrame:
    return mean_over_seeds(noise_response_by_seed(scores).drop(columns="seed"))


def noise_response_by_seed(scores: pd.DataFrame) -> pd.DataFrame:
    """Each mean's relative change from clean labels, and R_rel: that over the aleatoric one."""
    means = scores.groupby(["noise", "seed"])[[*EPISTEMIC, "aleatoric"]].mean()
    change = means.drop(index=0).div(means.loc[0], level="seed") - 1
    metrics = {"change": change, "r_rel": change[list(EPISTEMIC)].div(change["aleatoric"], axis=0)}
    long = pd.concat(
        {name: table.rename_axis(columns="score").stack() for name, table in metrics.items()},
        names=["metric"],
    )
    return long.rename("value").reset_index()[["seed", "noise", "score", "metric", "value"]]


def mean_over_seeds(values: pd.DataFrame) -> pd.DataFrame:
    """The mean `value` and its 95% t interval, for each combination of the other columns."""
    keys = list(values.columns.drop("value"))
    table = values.groupby(keys, sort=False)["value"].agg(estimate="mean", sem="sem", seeds="size")
    half = table.pop("sem") * stats.t.ppf(0.975, table["seeds"] - 1)
    intervals = {"ci_low": table["estimate"] - half, "ci_high": table["estimate"] + half}
    return table.assign(**intervals).reset_index()


def redraw(label: Integers, n_classes: int, share: float, seed: int) -> Integers:
    """Within a seed, a larger share redraws the same rows and more."""
    rng = np.random.default_rng(seed)
    turn, drawn = rng.permutation(len(label)), rng.integers(n_classes, size=len(label))
    return np.where(turn < round(share * len(label)), drawn, label)
