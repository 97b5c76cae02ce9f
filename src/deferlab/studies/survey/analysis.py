"""The phase diagram on real cohorts, with a plain logistic regression for the model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from deferlab.data.dataset import Dataset
from deferlab.ensemble.splits import Sample
from deferlab.ensemble.stock import preprocessing
from deferlab.predictions import Predictions
from deferlab.selective.areas import SUPPORTS, areas
from deferlab.selective.curves import rejection_curves
from deferlab.selective.methods import HEADLINE_RATE, METHODS, PROPOSED, RATES
from deferlab.studies.perfect_model import analysis as perfect
from deferlab.studies.perfect_model.analysis import (
    boundary,
    kept_shares,
    shares_and_cost,
)
from deferlab.studies.survey.cohorts import CohortAtHorizon

FOLDS = 5
SEED = 0
# The highest prior that counts as rare, and the lowest that is near parity.
RARE = 0.225
NEAR_PARITY = 0.45
# The perfect model's AUROC is the normal distribution function at this multiple of d.
_PROBIT_PER_D = perfect.DISTANCE_PER_D / np.sqrt(2)


def measured(
    cells: Sequence[CohortAtHorizon], fitted: Sequence[Predictions]
) -> pd.DataFrame:
    """Give a row for each cell. Sensitivities and costs are at the headline rate."""
    rows = [
        {"cohort": cell.cohort, "target": cell.target, "horizon": cell.horizon}
        | _measures(each)
        for cell, each in zip(cells, fitted, strict=True)
    ]
    return pd.DataFrame(rows)


def findings(cells: pd.DataFrame) -> pd.DataFrame:
    """Count the cohorts in which each hypothesis holds, each by its cells' mean."""
    rare, even = (
        cells[stratum].groupby("cohort").mean()
        for stratum in (cells["prior"] <= RARE, cells["prior"] >= NEAR_PARITY)
    )
    hypotheses = {
        "Rare: entropy's sensitivity falls, and CCR's exceeds it by over "
        "0.2": rare.eval(
            "sensitivity_h_total < sensitivity_none and gain_h_tau_ccr > 0.2"
        ),
        "Near parity: that gain is within 0.05 of zero": even["gain_h_tau_ccr"].abs()
        <= 0.05,
        "Rare: entropy has a higher positive-class ccAUGRC than CCR": rare.eval(
            "ccaugrc_h_total > ccaugrc_h_tau_ccr"
        ),
        "Rare: global AUGRC favours entropy over CCR": rare.eval(
            "augrc_h_total < augrc_h_tau_ccr"
        ),
        "Rare: global H_tau costs less than CCR (not the paper's)": rare.eval(
            "cost_h_tau < cost_h_tau_ccr"
        ),
    }
    r = cells["sensitivity_h_total"].corr(cells["perfect_sensitivity_h_total"])
    answers = {
        **{
            name: f"{holds.sum()} of {len(holds)} cohorts"
            for name, holds in hypotheses.items()
        },
        "The perfect model predicts entropy's "
        "sensitivity": f"r = {r:.2f} over {len(cells)} cells",
        "The highest AUROC": f"{cells['logistic_auroc'].max():.2f}",
    }
    return pd.DataFrame(answers.items(), columns=["question", "answer"])


def phase_boundary() -> pd.DataFrame:
    """Give the perfect model's boundary as an AUROC, for priors from 0.045 to 0.5."""
    priors = np.arange(45, 501) / 1000
    separations = np.array([boundary(prior) for prior in priors])
    return pd.DataFrame(
        {"prior": priors, "boundary_auroc": ndtr(separations * _PROBIT_PER_D)}
    )


def cross_validated(dataset: Dataset) -> Predictions:
    """Predict each patient by a logistic regression that was fitted on the other
    folds.
    """
    sample = Sample.of(dataset)
    model = make_pipeline(
        preprocessing(sample.is_categorical), LogisticRegression(max_iter=1000)
    )
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=SEED)
    p = cross_val_predict(
        model, sample.values, sample.label, cv=folds, method="predict_proba"
    )
    return Predictions.binary(
        p[:, 1],
        dataset.tau,
        dataset.label,
        ids=dataset.features.index.to_numpy(),
        load_features=dataset.features.rename_axis("id").copy,
    )


def _measures(predictions: Predictions) -> dict[str, Any]:
    y = predictions.y
    prior = predictions.tau
    pair = ("h_total", PROPOSED)
    auroc = roc_auc_score(y, predictions.p)
    curves = rejection_curves(predictions, rates=[0, HEADLINE_RATE], methods=pair)
    sensitivity = curves.set_index(["method", "rate"])["sensitivity"]
    entropy, proposed = (sensitivity[method, HEADLINE_RATE] for method in pair)
    rankings = [METHODS[method].ranking(predictions) for method in pair]
    every_row_once = np.ones((1, len(y)), np.int64)
    swept = areas(rankings, RATES, every_row_once)[SUPPORTS.index("sweep")]
    _, positive, overall = swept[..., 0].T
    return {
        "n": len(y),
        "positives": y.sum(),
        "prior": prior,
        "logistic_auroc": auroc,
        "sensitivity_none": sensitivity["h_total", 0],
        "sensitivity_h_total": entropy,
        "gain_h_tau_ccr": proposed - entropy,
        **{
            f"ccaugrc_{method}": area
            for method, area in zip(pair, positive, strict=True)
        },
        **{f"augrc_{method}": area for method, area in zip(pair, overall, strict=True)},
        **{
            f"cost_{name}": shares_and_cost(predictions, name).cost
            for name in ("h_tau", PROPOSED)
        },
        "perfect_sensitivity_h_total": _perfect_sensitivity(prior, auroc),
    }


def _perfect_sensitivity(prior: float, auroc: float) -> float:
    """Entropy's, for the Gaussians that have this AUROC.

    A model no better than chance has none.
    """
    if auroc <= 0.5:
        return np.nan
    d = ndtri(auroc) / _PROBIT_PER_D
    kept = kept_shares(prior, d, method="h_total", rate=HEADLINE_RATE)
    return kept.tp / (kept.tp + kept.fn)
