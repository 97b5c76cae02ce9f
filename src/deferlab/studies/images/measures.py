"""What is measured on each network, as rows of a few tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.perclass.scores import advise, case_scores, decomposed
from deferlab.perclass.study import study
from deferlab.selective.bootstrap import Bootstrap
from deferlab.studies.robustness.analysis import detection

CRITICAL_GRADES = (2, 3)
SHIFT_SCORES = ("neg_msp", "entropy", "mi", "eu_var", "c_sum")

Tables = dict[str, pd.DataFrame]


def under_shift(familiar: NDArray[Any], shifted: NDArray[Any], labels: NDArray[Any]) -> Tables:
    inside, outside = case_scores(familiar, []), case_scores(shifted, [])
    scores = (*SHIFT_SCORES, *(f"c_{k}" for k in range(familiar.shape[2])))
    accuracy = "predicted", "accuracy", (inside["predicted"] == labels).mean()
    rows = [accuracy, *detection(inside, outside, scores)]
    return {"shift": pd.DataFrame(rows, columns=["score", "metric", "value"])}


def under_noise(members: NDArray[Any], labels: NDArray[Any]) -> Tables:
    """The mean scores on the clean test set."""
    scores = case_scores(members, [])
    means = scores[["mi", "c_sum", "aleatoric"]].mean().to_dict()
    return {"noise": pd.DataFrame([means | {"accuracy": (scores["predicted"] == labels).mean()}])}


def with_grades(members: NDArray[Any], labels: NDArray[Any]) -> Tables:
    scores = case_scores(members, CRITICAL_GRADES)
    predictions = decomposed(scores, members.shape[2], label=labels, critical=CRITICAL_GRADES)
    # The intervals are over seeds, so the bootstrap is left at its least.
    tables = study(predictions, Bootstrap(resamples=1))
    policies = pd.concat([tables.no_deferral, tables.policies, tables.miss_risk])
    network = {
        "accuracy": (predictions.predicted == labels).mean(),
        "critical_rho": np.median(predictions.by_class("rho")[:, list(CRITICAL_GRADES)]),
        "recommended": advise(predictions).policy,
    }
    return {
        "networks": pd.DataFrame([network]),
        "classes": tables.classes,
        "policies": policies[["rule", "policy", "metric"]].assign(value=policies["estimate"]),
        "policy_curves": tables.policy_curves,
        "signatures": tables.signatures,
        "confusion": confusion(members),
    }


def confusion(members: NDArray[Any]) -> pd.DataFrame:
    """The mean CBEC term of every pair of classes, whichever side of the boundary they are on."""
    rows = []
    for j in range(1, members.shape[2]):
        scores = case_scores(members, [j])
        rows += [(i, j, scores[f"cbec_{i}_{j}"].mean()) for i in range(j)]
    return pd.DataFrame(rows, columns=["first", "second", "value"])


def stacked(networks: Iterable[tuple[Mapping[str, Any], Tables]]) -> Tables:
    """Each network's rows, led by the keys that name it. Curves are averaged over the seeds."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for keys, tables in networks:
        for name, table in tables.items():
            parts.setdefault(name, []).append(table.assign(**keys)[[*keys, *table.columns]])
    whole = {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
    if "policy_curves" in whole:
        curve = ["experiment", "posterior", "rule", "policy", "coverage"]
        points = whole["policy_curves"].drop(columns="seed").groupby(curve, sort=False)
        whole["policy_curves"] = points.mean().astype(np.float32).reset_index()
    return whole
