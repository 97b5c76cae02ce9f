"""What is measured on each network, as rows of a few tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.perclass.scores import advise, case_scores, confusion, decomposed
from deferlab.perclass.shift import by_metric, detection, shift_scores
from deferlab.perclass.study import study
from deferlab.selective.bootstrap import Bootstrap

CRITICAL_GRADES = (2, 3)
SHIFT_SCORES = ("neg_msp", "entropy", "mi", "eu_var", "c_sum")
# So many images of each set show a distribution well, and keep the stored results
# small.
SHIFT_CASES_KEPT = 2000

Tables = dict[str, pd.DataFrame]


def featured_posterior(posteriors: Iterable[str]) -> str:
    """Choose the posterior for figures that show only one: the paper's, if it was
    trained.
    """
    names = list(posteriors)
    return "kl_on" if "kl_on" in names else names[0]


def under_shift(
    familiar: NDArray[Any], shifted: NDArray[Any], labels: NDArray[Any]
) -> Tables:
    """Measure how well one network's scores tell the shifted images from the familiar
    ones.
    """
    n_classes = familiar.shape[2]
    inside = case_scores(familiar, [])
    outside = case_scores(shifted, [])
    scores = [*SHIFT_SCORES, *(f"c_{k}" for k in range(n_classes))]
    is_right = inside["predicted"] == labels
    accuracy = pd.DataFrame(
        [{"score": "predicted", "metric": "accuracy", "value": is_right.mean()}]
    )
    cases = [
        side[shift_scores(n_classes)]
        .head(SHIFT_CASES_KEPT)
        .astype(np.float32)
        .assign(is_shifted=flag)
        for flag, side in {False: inside, True: outside}.items()
    ]
    return {
        "shift": pd.concat([accuracy, by_metric(detection(inside, outside, scores))]),
        "shift_cases": pd.concat(cases),
    }


def under_noise(members: NDArray[Any], labels: NDArray[Any]) -> Tables:
    """Give the mean scores on the clean test set."""
    scores = case_scores(members, [])
    means = scores[["mi", "c_sum", "aleatoric"]].mean().to_dict()
    return {
        "noise": pd.DataFrame(
            [means | {"accuracy": (scores["predicted"] == labels).mean()}]
        )
    }


def with_grades(members: NDArray[Any], labels: NDArray[Any]) -> Tables:
    """Measure one network's policies, signatures and confusion on graded images."""
    scores = case_scores(members, CRITICAL_GRADES)
    predictions = decomposed(
        scores, members.shape[2], label=labels, critical=CRITICAL_GRADES
    )
    # The intervals are over seeds, so the bootstrap is left at its least.
    tables = study(predictions, Bootstrap(resamples=1))
    policies = tables.every_policy
    network = {
        "accuracy": (predictions.predicted == labels).mean(),
        "critical_rho": np.median(
            predictions.by_class("rho")[:, list(CRITICAL_GRADES)]
        ),
        "recommended": advise(predictions).policy,
    }
    return {
        "networks": pd.DataFrame([network]),
        "classes": tables.classes,
        "policies": policies[["rule", "policy", "metric"]].assign(
            value=policies["estimate"]
        ),
        "policy_curves": tables.policy_curves,
        "signatures": tables.signatures,
        "confusion": confusion([members]),
        "cases": scores.filter(regex=r"^(mi|c_sum|(c|rho)_\d+)$")
        .astype(np.float32)
        .assign(label=labels),
    }


def stacked(networks: Iterable[tuple[Mapping[str, Any], Tables]]) -> Tables:
    """Join the networks' rows, each led by the keys that name its network.

    Curves are averaged over the seeds. Single cases are kept for one network of each
    experiment.
    """
    parts: dict[str, list[pd.DataFrame]] = {}
    for keys, tables in networks:
        for name, table in tables.items():
            parts.setdefault(name, []).append(
                table.assign(**keys)[[*keys, *table.columns]]
            )
    whole = {
        name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()
    }
    if "policy_curves" in whole:
        curve = ["experiment", "posterior", "rule", "policy", "coverage"]
        points = whole["policy_curves"].drop(columns="seed").groupby(curve, sort=False)
        whole["policy_curves"] = points.mean().astype(np.float32).reset_index()
    for name in whole.keys() & {"cases", "shift_cases"}:
        table = whole[name]
        is_featured = table["posterior"] == featured_posterior(
            table["posterior"].unique()
        )
        whole[name] = table[is_featured & (table["seed"] == 0)].reset_index(drop=True)
    return whole
