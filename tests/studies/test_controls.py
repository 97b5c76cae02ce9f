import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from deferlab import Predictions
from deferlab.studies.controls.analysis import controlled_asymmetry
from deferlab.studies.controls.exhibits import controls_table


def ratios(sigma_above):
    """Patients at p = 0.05 and 0.3, either side of tau, whose 400 members scatter in
    log-odds.
    """
    centre, sigma = np.repeat([[0.05, 0.3], [0.05, sigma_above]], 50, axis=1)
    p = expit(logit(centre) + sigma * np.random.default_rng(0).normal(size=(400, 100)))
    split, row = np.indices(p.shape).reshape(2, -1)
    members = pd.DataFrame(
        {"model": "a", "split": split, "case": row, "probability": p.ravel()}
    )
    scores = {
        "variance": p.var(axis=0),
        "c_sum": p.var(axis=0) / (2 * centre * (1 - centre)),
    }
    shuffled = members.set_index("case").sample(frac=1, random_state=0)
    pooled = Predictions.binary(
        p.mean(axis=0), 0.1, scores=scores, load_members=lambda: shuffled
    )
    table = controlled_asymmetry(pooled, "deciles", 1)
    return dict(zip(table["measure"], table["ratio"], strict=True))


def test_the_controls_tell_the_curves_shape_from_a_real_difference():
    # (0.3 x 0.7 / (0.05 x 0.95))^2 is 19.5, and twice the sigma is four times the
    # variance.
    same = {"variance": 19.5, "c_sum": 4.42, "placebo": 19.5, "logit": 1}
    assert ratios(0.05) == pytest.approx(same, rel=0.06)
    wider = {"variance": 78, "c_sum": 17.7, "placebo": 19.5, "logit": 4}
    assert ratios(0.10) == pytest.approx(wider, rel=0.06)


def test_the_controls_match_the_prototype_and_the_docs(paper, assert_shown):
    table = pd.concat(
        controlled_asymmetry(pooled, "deciles", seed=42).assign(
            is_synthetic=name in paper.design.conditions
        )
        for name, pooled in paper.pooled.items()
    )
    numbers, typeset = controls_table(table.reset_index(drop=True))
    found = numbers.iloc[0][["defined", "variance", "placebo", "logit"]]
    assert list(found) == pytest.approx([39, 8.3, 5.8, 0.93], rel=0.01)
    assert_shown("findings", typeset)
