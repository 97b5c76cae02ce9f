"""The shift and label-noise experiments' results, as means over seeds with t
intervals.
"""

import pandas as pd
from scipy import stats

from deferlab.perclass.label_noise import noise_response_by_seed
from deferlab.perclass.shift import by_metric, detection

SHIFT_SCORES = ("neg_msp", "entropy", "mi", "eu_var", "c_sum", "c_0", "c_1")


def shift_detection(scores: pd.DataFrame) -> pd.DataFrame:
    """Give each score's AUROC and ratio for each shifted `population`, over the
    seeds.
    """
    tables = []
    unfamiliar = scores.query("population != 'familiar'")
    for (seed, shift), shifted in unfamiliar.groupby(["seed", "population"]):
        familiar = scores[
            (scores["seed"] == seed) & (scores["population"] == "familiar")
        ]
        tables.append(
            by_metric(detection(familiar, shifted, SHIFT_SCORES)).assign(shift=shift)
        )
    return mean_over_seeds(pd.concat(tables)[["shift", "score", "metric", "value"]])


def noise_response(scores: pd.DataFrame) -> pd.DataFrame:
    """Give each score's change and R_rel at each share of noise, over the seeds."""
    return mean_over_seeds(noise_response_by_seed(scores).drop(columns="seed"))


def mean_over_seeds(values: pd.DataFrame) -> pd.DataFrame:
    """Give the mean `value` and its 95% t interval, for each combination of the other
    columns.
    """
    keys = list(values.columns.drop("value"))
    table = values.groupby(keys, sort=False)["value"].agg(
        estimate="mean", sem="sem", seeds="size"
    )
    half = table.pop("sem") * stats.t.ppf(0.975, table["seeds"] - 1)
    intervals = {
        "ci_low": table["estimate"] - half,
        "ci_high": table["estimate"] + half,
    }
    return table.assign(**intervals).reset_index()
