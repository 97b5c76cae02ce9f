from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from deferlab import InputError, Method, rejection_curves
from deferlab.selective.methods import as_methods
from deferlab.studies.imbalance.learners import learner_accuracy
from deferlab.studies.stress.analysis import stress
from deferlab.studies.stress.exhibits import stress_table

METHODS = as_methods(["h_total", "margin", "h_tau", "h_tau_ccr"])
AT_REST = {"threshold": [1], "prevalence": [1], "slope": [1]}
KEYS = ["axis", "value", "method"]


def stressed(pooled, methods=METHODS, **factors):
    return stress({"one": pooled}, AT_REST | factors, methods=methods, rate=0.3)


def test_trace_equals_an_independent_computation(paper):
    found = stressed(paper.pooled["TRACE"], **paper.config.stress.model_dump())
    ours = found.measures.drop(columns="dataset").set_index(KEYS).sort_index()
    expected = pd.read_csv(Path(__file__).parents[1] / "expected/stress_trace.csv")
    pd.testing.assert_frame_equal(
        ours, expected.set_index(KEYS).sort_index(), atol=1e-6, rtol=0
    )
    assert found.left_out.empty


@pytest.mark.parametrize(("factor", "repeats"), [(1.5, [2, 3]), (0.3333333, [3, 1])])
def test_another_prevalence_is_as_if_the_rows_were_repeated(paper, factor, repeats):
    pooled = paper.pooled["cost"]
    ours = stressed(pooled, prevalence=[factor]).measures.query("axis == 'prevalence'")
    rows = np.repeat(np.arange(len(pooled)), np.take(repeats, pooled.y))
    curves = rejection_curves(
        pooled.y[rows], pooled.p[rows], pooled.tau, rates=[0.3], methods=METHODS
    )
    measures = ["sensitivity", "specificity"]
    assert ours[measures].to_numpy() == pytest.approx(curves[measures].to_numpy())


def test_a_score_is_left_out_only_where_it_lacks_what_it_needs(paper):
    methods = [
        Method(
            "spread", lambda each: each.members.groupby("id")["probability"].std(ddof=0)
        ),
        Method("age", lambda each: each.features["age"]),
    ]
    found = stressed(paper.pooled["cost"], methods)
    assert found.left_out[KEYS].to_numpy().tolist() == [["pooling", "member", "spread"]]
    assert len(found.measures) == 2 * 10 - 1
    table = pd.concat(found, ignore_index=True)
    note = stress_table(table, {"spread": "Spread", "age": "Age"})[1].note
    assert "Spread is left out of the row 'One member'" in note


def test_a_score_that_fails_on_the_whole_ensemble_is_an_error(paper):
    with pytest.raises(InputError, match="is NaN"):
        stressed(paper.pooled["cost"], [Method("blank", lambda each: each.p * np.nan)])


def test_each_learners_accuracy_is_scikit_learns(paper):
    pooled = paper.pooled["GBSG2"]
    table = learner_accuracy(pooled).set_index("model")
    p = pooled.members.query("model == 'svc'").groupby("case")["probability"].mean()
    expected = [roc_auc_score(pooled.y, p), brier_score_loss(pooled.y, p)]
    assert table.loc["svc"].tolist() == pytest.approx(expected)
    assert len(table) == 6


@pytest.mark.slow
def test_the_findings_show_how_far_each_method_moves(paper, assert_shown):
    names = paper.design.cohorts + paper.design.of_size(1000)
    datasets = {name: paper.pooled[name] for name in names}
    found = stress(
        datasets, paper.config.stress.model_dump(), methods=METHODS, rate=0.3
    )
    typeset = stress_table(pd.concat(found, ignore_index=True), {})[1]
    assert_shown("findings", typeset, parts=slice(2, 3))
