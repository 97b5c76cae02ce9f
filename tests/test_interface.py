"""What `deferlab` exports, used as a researcher with a score of their own would."""

import doctest
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import deferlab
from deferlab import (
    InputError,
    Method,
    Predictions,
    compare_methods,
    defer,
    h_tau,
    plot_curves,
    rejection_curves,
)

RNG = np.random.default_rng(0)
P = RNG.beta(1, 4, 200).round(2)
Y = (RNG.random(200) < P).astype(int)
PREDICTIONS = Predictions.binary(P, 0.2, Y, scores={"mine": h_tau(P, 0.2)})


@pytest.mark.parametrize("name", deferlab.__all__)
def test_every_export_has_parameters_returns_and_an_example(name):
    text = getattr(deferlab, name).__doc__
    assert "Parameters\n" in text
    assert "Returns\n" in text or isinstance(getattr(deferlab, name), type)
    assert doctest.DocTestParser().get_examples(text)


def test_the_version_is_the_installed_one():
    assert deferlab.__version__ == metadata.version("deferlab")


@given(st.floats(1e-9, 1 - 1e-9))
def test_the_decision_rule_is_p_at_least_tau_to_the_last_bit(tau):
    p = [np.nextafter(tau, 0), tau, np.nextafter(tau, 1)]
    assert Predictions.binary(p, tau).predicted.tolist() == [0, 1, 1]


def test_predictions_are_read_only_and_leave_the_callers_array_writable():
    mine = np.ones(200)
    predictions = Predictions.binary(P, 0.2, scores={"mine": mine})
    for array in (predictions.p, predictions.predicted, predictions.scores["mine"]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert mine.flags.writeable


def test_a_pooled_file_opens_whole():
    path = Path(__file__).parent / "compat/33e4afe/pooled.parquet"
    pooled = Predictions.read(path)
    table = pd.read_parquet(path)
    assert (pooled.name, pooled.tau, pooled.untested) == ("Our clinic", 0.25, 48)
    assert pooled.ids.tolist() == table["id"].tolist()
    assert pooled.groups.tolist() == table["group"].tolist()
    assert set(pooled.scores) == {"variance", "n_predictions", "c_sum"}


@pytest.mark.parametrize(
    "score",
    [
        h_tau(P, 0.2),
        pd.Series(h_tau(P, 0.2), index=np.arange(200)[::-1]),
        h_tau(P, 0.2) * 1e-15,
        np.where(P == 0.2, np.inf, h_tau(P, 0.2)),
        "mine",
        lambda predictions: h_tau(predictions.p, predictions.tau),
    ],
)
def test_a_users_copy_of_h_tau_gives_its_results(score):
    method = Method("copy", score, class_conditioned=True)
    ours, theirs = (
        rejection_curves(PREDICTIONS, methods=[each]).drop(columns="method")
        for each in (method, "h_tau_ccr")
    )
    pd.testing.assert_frame_equal(ours, theirs)
    assert (defer(PREDICTIONS, rate=0.3, method=method) == defer(P, 0.2, 0.3)).all()
    table = compare_methods(PREDICTIONS, resamples=10, methods=[method])
    assert table["method"].unique().tolist() == ["copy", "h_tau_ccr"]
    assert set(table["difference_high"]) == set(table["difference_low"]) == {0}


def test_another_reference_turns_the_differences_round():
    mine = Method("mine", RNG.random(200))
    one, other = (
        compare_methods(Y, P, 0.2, 20, methods=["h_total", mine], reference=reference)
        for reference in ("mine", "h_total")
    )
    forwards = one.query("method == 'h_total'")
    backwards = other.query("method == 'mine'")
    np.testing.assert_allclose(forwards["difference"], -backwards["difference"])
    np.testing.assert_allclose(forwards["p"], backwards["p"])
    assert compare_methods(Y, P, 0.2, 20, methods=["h_total"], reference=mine).equals(
        one
    )


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        (
            [Method("a", [1, 2])],
            r"score of method 'a' has shape \(2,\), but there are 200",
        ),
        (
            [Method("a", np.r_[P[:-1], np.nan])],
            "'a' is NaN for 1 patients, first in row 199",
        ),
        ([Method("a", lambda _: None)], "score of method 'a' has shape"),
        ([Method("a", ["high"] * 200)], "'a' must hold numbers"),
        ([Method("a", "variance")], "have no variance"),
        ([Method("a", "absent:gap")], "cannot import 'absent:gap'"),
        ([Method("a", "math:sqrt")], "'math:sqrt' raised TypeError"),
        (["h_tau", Method("h_tau", P)], "two methods are named 'h_tau'"),
        ([P], "a name or a Method"),
    ],
)
@pytest.mark.parametrize("function", [rejection_curves, compare_methods])
def test_a_bad_method_gets_one_line(function, methods, cause):
    with pytest.raises(InputError, match=cause) as raised:
        function(Y, P, 0.2, methods=methods)
    assert "\n" not in str(raised.value)


def test_plot_curves_draws_every_method_under_its_label():
    curves = rejection_curves(
        Y, P, 0.2, methods=["margin", Method("a", P, label="My $core")]
    )
    figure = plot_curves(curves)
    assert [text.get_text() for text in figure.legends[0].texts] == [
        "Margin",
        r"My \$core",
    ]
    drawn = figure.axes[1].lines[1].get_ydata()
    np.testing.assert_array_equal(drawn, curves.query("method == 'a'")["specificity"])

    axes = Figure().subplots()
    assert plot_curves(curves, "fn", ax=axes) is axes.figure
    with pytest.raises(InputError, match="several data sets"):
        plot_curves(pd.concat([curves, curves]))
