"""`deferlab decompose --shifted`, and the figures that need no labels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from deferlab import InputError, decompose
from deferlab.report.figures import case_scores

pytestmark = pytest.mark.filterwarnings("ignore:C_k is")

RNG = np.random.default_rng(0)
FAMILIAR = RNG.dirichlet([30, 20, 10], (8, 90))
SHIFTED = RNG.dirichlet([20, 14, 8], (8, 50))
COMMAND = "decompose here.npy --shifted there.npy --out out"


def by_hand(members):
    mean = members.mean(axis=0)
    variance = members.var(axis=0)
    terms = variance / (2 * mean)
    return {
        "neg_msp": 1 - mean.max(axis=1),
        "mi": stats.entropy(mean, axis=1) - stats.entropy(members, axis=2).mean(axis=0),
        "eu_var": variance.sum(axis=1),
        "c_sum": terms.sum(axis=1),
        **{f"c_{k}": column for k, column in enumerate(terms.T)},
    }


def save(familiar=FAMILIAR, shifted=SHIFTED):
    np.save("here.npy", familiar)
    np.save("there.npy", shifted)


def test_the_aurocs_are_scikit_learns_on_scores_by_hand(run):
    save()
    status, output = run(COMMAND)
    assert status == 0
    table = pd.read_csv("out/shift.csv").set_index("score")
    familiar = by_hand(FAMILIAR)
    shifted = by_hand(SHIFTED)
    assert list(table.index) == list(familiar)
    for score, row in table.iterrows():
        values = np.r_[familiar[score], shifted[score]]
        expected = roc_auc_score(np.arange(140) >= 90, values)
        assert row["auroc"] == pytest.approx(expected, abs=1e-9)
        assert row["ratio"] == pytest.approx(
            shifted[score].mean() / familiar[score].mean()
        )
    assert f"is {table.at['mi', 'auroc']:.3f} by MI" in output
    drawn = {
        path.stem
        for path in Path("out/figures").glob("*.png")
        if path.stat().st_size > 5000
    }
    assert drawn == {
        "agreement",
        "skewness",
        "confusion",
        "shift_scores",
        "shift_terms",
    }


@pytest.mark.parametrize(
    ("shifted", "cause"),
    [
        (RNG.dirichlet([1, 1], (8, 50)), "it has 2 classes, and the members have 3"),
        (SHIFTED[:5], "it has 5 members, and the other array has 8"),
        (np.log(SHIFTED), "logits need a softmax"),
        (SHIFTED / 2, "does not sum to 1"),
        (SHIFTED[0], "must be members x cases x classes"),
    ],
)
def test_an_array_that_does_not_fit_is_refused_by_name(run, shifted, cause):
    save(shifted=shifted)
    message = run(COMMAND)[0]
    assert message.startswith("Error: there.npy: ")
    assert cause in message
    assert not Path("out").exists()
    with pytest.raises(InputError, match=f"^the shifted array: .*{cause}"):
        decompose(FAMILIAR, shifted=shifted)


def test_a_later_run_without_a_shift_leaves_none_of_its_files(run):
    save()
    run(COMMAND)
    run("decompose here.npy --out out")
    assert not list(Path("out").rglob("shift*"))


def test_another_report_is_not_replaced(run):
    save()
    Path("out").mkdir()
    Path("out/report.html").write_text("mine")
    assert "holds another report.html" in run(COMMAND)[0]
    assert Path("out/report.html").read_text() == "mine"


def test_members_who_agree_give_a_page_and_no_ratio(run):
    alike = np.repeat(FAMILIAR[:1], 8, axis=0)
    save(alike, alike)
    np.save("labels.npy", alike[0].argmax(axis=1))
    assert run(f"{COMMAND} --labels labels.npy --resamples 5")[0] == 0
    table = pd.read_csv("out/shift.csv").set_index("score")
    assert set(table["auroc"]) == {0.5}
    assert np.isnan(table.at["mi", "ratio"])


def test_the_correlations_in_figure_4_are_scipys():
    scores = by_hand(FAMILIAR)
    pearson = stats.pearsonr(scores["mi"], scores["c_sum"]).statistic
    spearman = stats.spearmanr(scores["mi"], scores["c_sum"]).statistic
    title = case_scores.agreement(decompose(FAMILIAR)).axes[0].get_title()
    assert title == f"Pearson {pearson:.3f}, Spearman {spearman:.3f}"


def test_the_figure_of_rho_counts_every_case_and_those_below_the_limit():
    scores = pd.DataFrame({"rho_0": [0.1, 0.2, 0.4, 90], "rho_1": [0.5, 0.5, 0.5, 0.1]})
    panels = case_scores.skewness(scores, ["a", "b"]).axes
    assert [axes.get_title() for axes in panels] == ["a\n50% below", "b\n25% below"]
    assert panels[0].patches[0].get_data().values.sum() == pytest.approx(1)


def test_the_manuals_command_for_the_authors_samples(run):
    """Made-up arrays of the shape that the authors' repository is said to have."""
    page = (Path(__file__).parents[2] / "docs/papers-data.md").read_text()
    command = (
        page.split("```sh\ndeferlab decompose")[1].split("```")[0].replace("\\\n", "")
    )
    rng = np.random.default_rng(1)
    labels = rng.choice(4, 7948, p=[0.7, 0.08, 0.16, 0.06])
    logits = (
        2 * np.eye(4)[labels]
        + rng.normal(size=(7948, 4))
        + rng.normal(size=(30, 7948, 4)) / 3
    )
    members = np.exp(logits) / np.exp(logits).sum(axis=2, keepdims=True)
    np.save("mc_predictions.npy", members.astype(np.float32))
    np.save("y_true.npy", labels)
    assert run(f"decompose {command}")[0] == 0
    assert set(pd.read_csv("retinopathy/policies.csv")["resamples"]) == {200}
