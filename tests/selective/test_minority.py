"""A difference that rests on a few patients is not called real."""

import numpy as np
import pytest

from deferlab import Method, Predictions, compare_methods
from deferlab.report.tables import areas_table, metrics_table

CLAIMS = ["p", "p_holm", "difference_low", "difference_high"]
RESAMPLES = 200


def noise(n_positives, seed=0):
    """Predictions for 200 patients that know nothing of the outcome."""
    rng = np.random.default_rng([n_positives, seed])
    prevalence = n_positives / 200
    p = rng.random(200) * min(1, 2 * prevalence)
    return Predictions.binary(p, prevalence, np.arange(200) < n_positives)


def random_scores(seed):
    scores = np.random.default_rng(seed).random((3, 200))
    return [Method(str(k), s, class_conditioned=True) for k, s in enumerate(scores)]


@pytest.mark.parametrize("n_positives", [29, 171])
def test_a_class_of_29_gets_estimates_with_intervals_but_no_tests(n_positives):
    with pytest.warns(UserWarning, match="need 30 patients in the smaller.* have 29"):
        table = compare_methods(noise(n_positives), resamples=RESAMPLES)
    assert table[CLAIMS].isna().all(axis=None)
    assert not table["survives"].any()
    assert table[["estimate", "difference", "ci_low"]].notna().all(axis=None)
    _, typeset = areas_table(table.assign(title="a", tau=0.2))
    assert "fewer than 30 patients in a class has no p-values" in typeset.note


@pytest.mark.filterwarnings("error")
def test_a_class_of_30_is_tested():
    table = compare_methods(noise(30), resamples=RESAMPLES)
    assert table.query("method != 'h_tau_ccr'")[CLAIMS].notna().all(axis=None)
    _, typeset = areas_table(table.assign(title="a", tau=0.2))
    assert "p-values" not in typeset.note


def test_a_patients_rows_count_once():
    # The 40 positive rows belong to 20 patients.
    with pytest.warns(UserWarning, match="these data have 20"):
        table = compare_methods(noise(40), resamples=20, groups=np.arange(200) // 2)
    assert table["p"].isna().all()


@pytest.mark.parametrize(("n_wrong", "answer"), [(29, "wrong"), (171, "right")])
def test_overall_areas_need_30_answers_of_each_kind(n_wrong, answer):
    y = np.arange(200) % 2
    predicted = np.where(np.arange(200) < n_wrong, 1 - y, y)
    p = (predicted + np.random.default_rng(0).uniform(0.1, 0.9, 200)) / 2
    with pytest.warns(UserWarning, match=f"with a {answer} answer.* have 29"):
        table = compare_methods(y, p, 0.5, resamples=20, aurc=True)
    others = table.query("method != 'h_tau_ccr'").set_index("metric")
    assert others.loc[["aurc", "eaurc"], "p"].isna().all()
    assert others.loc["ccaugrc_positive", "p"].notna().all()
    typeset = metrics_table(table.assign(title=""), {}, {"aurc": "AURC"}, "CCR")
    assert typeset.note.startswith("No marks are given where fewer than 30")
    # Each class has 100 patients, so the paper's table has all its p-values.
    _, of_the_paper = areas_table(table.assign(title="a", tau=0.5))
    assert "p-values" not in of_the_paper.note


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Differences have no intervals")
@pytest.mark.parametrize("n_positives", [2, 30])
def test_noise_is_seldom_significant_however_rare_the_outcome(n_positives):
    found = []
    for seed in range(200):
        table = compare_methods(
            noise(n_positives, seed),
            resamples=RESAMPLES,
            seed=seed,
            rates=[0, 0.4, 0.8],
            methods=random_scores(seed),
            reference="0",
        )
        family = table.query("metric == 'augrc' and support == 'full'")
        found.append(family["survives"].any())
    # At a true rate of 5%, more than 20 of 200 has a probability near 0.001.
    assert sum(found) <= 20
