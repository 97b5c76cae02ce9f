import numpy as np
import pandas as pd
import pytest
from scipy import stats

from deferlab.perclass.scores import confusion
from deferlab.studies.images import figures, measures, summaries
from deferlab.studies.images.claims import claims

# Two members for each kind of case. Those who differ give a sum of C of 1/42.
AGREE = [[0.7, 0.3], [0.7, 0.3]]
DIFFER = [[0.8, 0.2], [0.6, 0.4]]


def members(*cases):
    return np.array(cases).transpose(1, 0, 2)


def by_seed(experiment, values, **keys):
    run = {"experiment": experiment, "posterior": "kl_on", "seed": range(len(values))}
    return pd.DataFrame({**run, **keys, "value": values})


def test_shift_by_hand():
    familiar = members(AGREE, AGREE, AGREE, DIFFER)
    shifted = members(DIFFER, DIFFER)
    table = measures.under_shift(familiar, shifted, np.array([0, 0, 0, 1]))["shift"]
    found = table.set_index(["score", "metric"])["value"]
    # A shifted case beats three familiar ones, and ties with the fourth.
    assert found["c_sum"].to_dict() == pytest.approx({"auroc": 3.5 / 4, "ratio": 4})
    assert found["predicted", "accuracy"] == 0.75


def test_confusion_is_the_papers_term_for_every_pair():
    p = np.random.default_rng(0).dirichlet(np.ones(4), size=(30, 1))
    c = p[:, 0].var(axis=0) / (2 * p[:, 0].mean(axis=0))
    r = np.corrcoef(p[:, 0].T)
    expected = np.sqrt(np.outer(c, c)) * np.maximum(0, -r)
    table = confusion([p])
    assert len(table) == 6
    np.testing.assert_allclose(
        table["value"], expected[table["first"], table["second"]]
    )

    across = expected[:2, 2:].mean()
    within = (expected[0, 1] + expected[2, 3]) / 2
    ratio = summaries.boundary_ratio(
        table.assign(experiment="retina", posterior="kl_on", seed=0)
    )
    assert ratio["value"].item() == pytest.approx(across / within)


def test_confusion_is_drawn_under_the_right_classes():
    pairs = [
        (experiment, "kl_on", i, j, (10 * i + j) / 1000)
        for experiment in ("retina", "grades")
        for j in range(4)
        for i in range(j)
    ]
    table = pd.DataFrame(
        pairs, columns=["experiment", "posterior", "first", "second", "estimate"]
    )
    drawn = figures.confusion(table).axes[0].collections[0].get_array().filled(0)
    np.testing.assert_allclose(
        drawn, [[0, 1, 2, 3], [1, 0, 12, 13], [2, 12, 0, 23], [3, 13, 23, 0]]
    )


def test_signatures_are_pooled_by_their_cases():
    cells = {
        "rule": "argmax",
        "true": 0,
        "predicted": 1,
        "cases": [1, 3],
        "c_0": [0.4, 0.8],
    }
    pooled = summaries.pooled_signatures(pd.DataFrame(cells))
    assert pooled[["cases", "c_0"]].to_numpy().tolist() == [[4, pytest.approx(0.7)]]


def test_a_policy_is_set_against_the_best_baseline():
    areas = dict.fromkeys(summaries.BASELINES, (0.5, 0.5, 0.5))
    areas |= {
        "mi": (0.2, 0.2, 0.2),
        "cbec": (0.3, 0.4, 0.5),
        "c_crit_max": (0.1, 0.1, 0.1),
    }
    policies = pd.concat(
        by_seed("retina", values, rule="argmax", metric="ausc", policy=policy)
        for policy, values in areas.items()
    )
    advice = ["cbec", "c_crit_max", "cbec"]
    networks = by_seed(
        "retina", [0] * 3, recommended=advice, accuracy=0.5, critical_rho=0.4
    )
    (row,) = summaries.winners(networks, policies).to_dict("records")
    assert (row["recommended"], row["baseline"]) == ("cbec", "mi")
    assert row["estimate"] == pytest.approx(-0.2)


def test_r_rel_loses_its_sign_before_it_is_averaged():
    # The members' entropy doubles. MI falls by 20% and then rises by 40%.
    means = {0: (1, 1, 1), 0.1: (2, 0.8, 1.05), 0.2: (2, 1.4, 0.85)}
    noise = pd.concat(
        by_seed("frozen", [0, 0], noise=share, aleatoric=entropy, mi=mi, c_sum=c_sum)
        for share, (entropy, mi, c_sum) in means.items()
    )
    found = summaries.over_noise(noise).set_index("score")["estimate"].to_dict()
    assert found == pytest.approx({"mi": 0.3, "c_sum": 0.1, "gap": 0.2})


def test_verdicts_on_figures_and_on_orders():
    aurocs = {
        "c_sum": [0.74, 0.75, 0.77],
        "mi": [0.73, 0.74, 0.761],
        "neg_msp": [0.7, 0.8, 0.7],
    }
    shift = [
        by_seed("shift", v, score=score, metric="auroc") for score, v in aurocs.items()
    ]
    areas = {"mi": [0.20, 0.21, 0.22], "c_crit_max": [0.30, 0.32, 0.31]}
    policies = [
        by_seed("retina", v, policy=policy, metric="ausc", rule="argmax")
        for policy, v in areas.items()
    ]
    # The members' entropy doubles. MI falls by 20%, and the sum of C rises by 5%.
    means = {0: (1, 1, 1), 0.1: (2, 0.8, 1.05)}
    noise = [
        by_seed(
            "end_to_end", [0, 0], noise=share, aleatoric=entropy, mi=mi, c_sum=c_sum
        )
        for share, (entropy, mi, c_sum) in means.items()
    ]
    confusion = [by_seed("retina", [1, 1], first=0, second=second) for second in (1, 2)]
    tables = {
        "shift": shift,
        "policies": policies,
        "noise": noise,
        "confusion": confusion,
    }
    published = pd.DataFrame(
        [
            *(
                ("shift", "auroc", s, 0, v)
                for s, v in zip(aurocs, (0.73, 0.7, 0.5), strict=True)
            ),
            *(
                ("low_rank", "ausc", "mi", 0, 0.4),
                ("low_rank", "ausc", "c_crit_max", 0, 0.3),
            ),
            *(("end_to_end", "r_rel", "mi", x, 0.15) for x in (0.1, 0.2)),
            *(("end_to_end", "r_rel", "c_sum", x, 0.02) for x in (0.1, 0.2)),
        ],
        columns=["topic", "metric", "score", "noise", "value"],
    )
    table = claims(
        published, {name: pd.concat(parts) for name, parts in tables.items()}
    )
    not_run = table["verdict"] == "not run"
    assert table.loc[not_run, "noise"].tolist() == [0.2, 0.2]
    found = (
        table[~not_run].fillna({"minus": ""}).set_index(["metric", "score", "minus"])
    )
    assert found["verdict"].to_dict() == {
        ("auroc", "c_sum", ""): "agrees",
        ("auroc", "mi", ""): "unclear",
        ("auroc", "neg_msp", ""): "differs",
        ("auroc", "c_sum", "mi"): "agrees",
        ("auroc", "mi", "neg_msp"): "unclear",
        ("ausc", "mi", ""): "differs",
        ("ausc", "c_crit_max", ""): "agrees",
        ("ausc", "mi", "c_crit_max"): "differs",
        ("r_rel", "mi", ""): "agrees",
        ("r_rel", "c_sum", ""): "differs",
        ("r_rel", "mi", "c_sum"): "agrees",
    }
    assert found.at[("r_rel", "mi", "c_sum"), "estimate"] == pytest.approx(0.15)
    paired = stats.ttest_rel(aurocs["c_sum"], aurocs["mi"]).confidence_interval()
    interval = found.loc[("auroc", "c_sum", "mi"), ["ci_low", "ci_high"]]
    assert interval.tolist() == pytest.approx(list(paired))
