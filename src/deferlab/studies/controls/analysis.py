"""Is the variance asymmetry a lack of knowledge, or only the shape of the logistic
curve?

A probability's variance is about (p (1 - p) sigma)^2, where sigma is the spread of its
log-odds. So it is larger above a low threshold than below it, even if sigma is the same
for everyone.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from deferlab.checks import Floats
from deferlab.predictions import Predictions
from deferlab.selective.asymmetry import asymmetry

CLIP = 1e-6


def controlled_asymmetry(pooled: Predictions, bins: str, seed: int) -> pd.DataFrame:
    """Run the paper's test with each of four measures in the place of the variance."""
    variance = pooled.scores["variance"]
    measures = {
        "variance": variance,
        # A patient with one prediction has a C of 0, and must be left out as from the
        # others.
        "c_sum": np.where(np.isnan(variance), np.nan, pooled.scores["c_sum"]),
        **control_variances(pooled.members.reset_index(), seed),
    }
    rows = []
    for measure, values in measures.items():
        swapped = replace(pooled, scores={**pooled.scores, "variance": values})
        test = asymmetry(swapped, bins).query("measure == 'variance'").iloc[0]
        rows.append({"measure": measure, "ratio": test["gap"], "p": test["p"]})
    return pd.DataFrame(rows).assign(title=pooled.name, tau=pooled.tau)


def control_variances(members: pd.DataFrame, seed: int) -> dict[str, Floats]:
    """Give each tested patient's variance under a placebo, and that of the log-odds.

    The placebo's members scatter around the patient's mean log-odds, by one sigma for
    everyone.
    """
    members = members.sort_values(["case", "model", "split"])
    log_odds = logit(members["probability"].astype(float).clip(CLIP, 1 - CLIP))
    by_patient = log_odds.groupby(members["case"])
    variance = by_patient.var()
    noise = np.sqrt(variance.mean()) * np.random.default_rng(seed).normal(
        size=len(members)
    )
    placebo = expit(by_patient.transform("mean") + noise)
    return {
        "placebo": placebo.groupby(members["case"]).var().to_numpy(),
        "logit": variance.to_numpy(),
    }
