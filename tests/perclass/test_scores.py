from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from deferlab import InputError, decompose

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.filterwarnings("ignore:C_k is"),
]


@st.composite
def posteriors(draw, classes=None):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    concentration = np.full(
        classes or draw(st.integers(2, 6)), draw(st.sampled_from([0.2, 1, 20]))
    )
    return rng.dirichlet(concentration, (draw(st.integers(2, 12)), 5))


def binary(*p):
    return [[[1 - each, each]] for each in p]


def test_exact_values():
    assert decompose(binary(0.2, 0.4))["c_sum"].item() == pytest.approx(1 / 42)
    assert decompose(binary(0.2, 0.4), ddof=1)["c_sum"].item() == pytest.approx(1 / 21)
    for k in (2, 3, 10):
        assert decompose(np.eye(k)[:, None])["c_sum"].item() == pytest.approx(
            (k - 1) / 2
        )


@given(posteriors(2))
def test_two_classes_have_a_closed_form(members):
    p = members[..., 1]
    expected = p.var(axis=0) / (2 * p.mean(axis=0) * (1 - p.mean(axis=0)))
    np.testing.assert_allclose(decompose(members)["c_sum"], expected)


def test_every_score_against_its_definition():
    p = np.random.default_rng(0).dirichlet(np.ones(4), 9)
    mean = p.mean(axis=0)
    variance = p.var(axis=0)
    c = variance / (2 * mean)
    correlation = np.corrcoef(p.T)

    def information(rows):
        return stats.entropy(rows.mean(axis=0)) - stats.entropy(rows, axis=1).mean()

    def two_way(q):
        return information(np.c_[q, 1 - q])

    expected = {
        "predicted": mean.argmax(),
        "entropy": stats.entropy(mean),
        "mi": information(p),
        "neg_msp": 1 - mean.max(),
        "eu_var": variance.sum(),
        "c_1": c[1],
        "rho_1": abs(stats.moment(p[:, 1], 3)) / (3 * mean[1] * variance[1]),
        "sale_eu_crit": variance[2:].sum(),
        "var_crit": variance[2:].max(),
        "c_crit_sum": c[2:].sum(),
        "c_crit_max": c[2:].max(),
        "ova_mi": two_way(p[:, 2]) + two_way(p[:, 3]),
        "split_mi": two_way(p[:, 2] + p[:, 3]),
        "cbec": sum(
            np.sqrt(c[i] * c[j]) * max(0, -correlation[i, j])
            for i, j in product((0, 1), (2, 3))
        ),
    }
    scores = decompose(p[:, None], critical=[2, 3])
    assert scores.loc[0, list(expected)].to_dict() == pytest.approx(expected)


@given(posteriors())
def test_a0_each_term_is_non_negative_and_within_its_bound(members):
    c = decompose(members).filter(regex=r"^c_\d").to_numpy()
    assert (c >= 0).all()
    assert (c <= (1 - members.mean(axis=0)) / 2 + 1e-12).all()


@given(posteriors())
def test_a1_zero_exactly_when_the_members_agree(members):
    assert (decompose(members)["c_sum"] > 0).all()
    assert (decompose(np.broadcast_to(members[0], members.shape))["c_sum"] == 0).all()


@given(posteriors(), st.floats(0.1, 0.9))
def test_a3_a_mean_preserving_spread_raises_it(members, shrink):
    mean = members.mean(axis=0)
    assert (
        decompose(mean + shrink * (members - mean))["c_sum"]
        < decompose(members)["c_sum"]
    ).all()


def test_a2_and_a5_do_not_hold():
    uniform = decompose(binary(*np.linspace(0, 1, 101)))["c_sum"].item()
    assert decompose(binary(0, 1))["c_sum"].item() > uniform
    assert (
        decompose(binary(0.05, 0.15))["c_sum"].item()
        > decompose(binary(0.45, 0.55))["c_sum"].item()
    )


@given(posteriors())
def test_sum_c_approaches_mi_as_the_spread_shrinks(members):
    members = 0.9 * members + 0.1 / members.shape[2]
    mean = members.mean(axis=0)
    for shrink in (0.1, 0.01, 0.001):
        scores = decompose(mean + shrink * (members - mean))
        np.testing.assert_allclose(scores["c_sum"], scores["mi"], rtol=5 * shrink)


def test_a_probability_of_zero_is_fine():
    scores = decompose([[[0, 0.5, 0.5]], [[0, 1, 0]]], critical=[0])
    assert np.isfinite(scores).all(axis=None)
    assert scores.loc[0, ["c_0", "rho_0", "cbec"]].tolist() == [0, 0, 0]


def test_scores_do_not_depend_on_the_pieces_they_are_computed_in():
    members = np.random.default_rng(0).dirichlet(np.ones(5), (20, 2500))
    np.testing.assert_allclose(decompose(members)[-3:], decompose(members[:, -3:]))


def test_skewed_critical_classes_draw_a_warning_and_the_advice_of_cbec():
    with pytest.warns(UserWarning, match="unreliable for class 1"):
        skewed = decompose(binary(*[0.001] * 19, 0.5), critical=[1])
    assert skewed.advice.policy == "cbec"
    assert decompose(binary(0.2, 0.4), critical=[1]).advice[::2] == ("c_crit_max", [])


@pytest.mark.parametrize(
    ("members", "options", "cause"),
    [
        ([[[2.0, -1.0]], [[0.5, 0.5]]], {}, "member 0, case 0.*logits"),
        ([[[0.5, 0.5]], [[0.5, 0.4]]], {}, "member 1, case 0.*does not sum to 1"),
        (binary(0.2, np.nan), {}, "member 1.*NaN"),
        (binary(0.2), {}, "single member"),
        ([[0.2, 0.8], [0.4, 0.6]], {}, "members x cases x classes"),
        (binary(0.2, 0.4), {"critical": [2]}, "unknown critical class 2"),
        (binary(0.2, 0.4), {"critical": [-1]}, "unknown critical class -1"),
        (binary(0.2, 0.4), {"critical": [0, 1]}, "one must be safe"),
        (binary(0.2, 0.4), {"labels": [2]}, "case 0 has label 2"),
        (binary(0.2, 0.4), {"labels": [0, 1]}, "1 cases"),
        (
            binary(0.2, 0.4),
            {"labels": [0], "critical": [1]},
            "no case has a critical label",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(members, options, cause):
    with pytest.raises(InputError, match=cause):
        decompose(members, **options)


def test_critical_classes_can_be_a_mask():
    members = np.random.default_rng(0).dirichlet(np.ones(3), (4, 5))
    masked = decompose(members, critical=[False, False, True])
    assert masked["c_crit_max"].equals(masked["c_2"])
    with pytest.raises(InputError, match="2 booleans, for 3 classes"):
        decompose(members, critical=[False, True])


def test_swapped_axes_draw_a_warning():
    swapped = np.load(Path(__file__).parents[1] / "cases/axes.npy")
    for cases in (120, 30):
        with pytest.warns(
            UserWarning, match=f"axes look swapped.*{cases} members and 5 cases"
        ):
            decompose(swapped[:cases])
    assert len(decompose(swapped.transpose(1, 0, 2))) == 120
    with pytest.raises(InputError, match="axes look swapped"):
        decompose(swapped, labels=np.zeros(120))


def test_rounding_past_1_is_clipped():
    assert decompose([[[-1e-9, 1 + 1e-7]], [[0, 1]]])["mi"].item() == 0
