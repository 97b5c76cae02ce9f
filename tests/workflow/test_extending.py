"""docs/extending.md, followed from an installed wheel, and what an edit then reruns."""

import re
import shutil
import sys

import pandas as pd
import pytest

from deferlab.locations import WORKFLOW

BLOCKS = re.findall(
    r"^```\w+\n(.*?)^```", (WORKFLOW / "docs/extending.md").read_text(), re.S | re.M
)
MODULE, GENERATOR, CONFIG, COMMAND, PROGRAM = BLOCKS
ADDED = {"variance", "gap_ccr"}
WITH_CONFIG = "--configfile my_study.yaml"


@pytest.fixture(scope="module")
def extended(tmp_path_factory, new_folder, wheel):
    folder = new_folder(tmp_path_factory.mktemp("extended"), environment=wheel)
    (folder.path / "my_scores.py").write_text(MODULE)
    (folder.path / "my_data.py").write_text(GENERATOR)
    (folder.path / "my_study.yaml").write_text(CONFIG)
    folder.call(*COMMAND.split())
    return folder


@pytest.fixture
def edited(extended, tmp_path, new_folder):
    def edited(old, new):
        folder = new_folder(tmp_path / "copy", environment=extended.environment)
        shutil.copytree(
            extended.path, folder.path, ignore=shutil.ignore_patterns("*.pyc")
        )
        assert old in MODULE
        (folder.path / "my_scores.py").write_text(MODULE.replace(old, new))
        return folder

    return edited


def test_the_additions_reach_the_curves_figures_and_tables(extended):
    results = extended.path / "results/my_study"
    for name in (
        "metrics/synthetic_curves",
        "metrics/GBSG2/curves",
        "tables/table1",
        "tables/tableS1",
    ):
        assert set(pd.read_csv(results / f"{name}.csv")["method"]) > ADDED
    assert "gain_gap_ccr" in pd.read_csv(results / "metrics/n300/phase_diagram.csv")
    assert {path.name for path in results.glob("members/GBSG2/*")} == {
        "logistic",
        "mlp",
        "lightgbm",
    }
    assert pd.read_parquet(results / "data/n300_p0.15_d1.0.parquet").shape == (300, 6)
    page = (results / "report.html").read_text()
    for words in (
        "Logit gap + CCR",
        "num_leaves",
        "Synthetic data from my_data:correlated",
    ):
        assert words in page
    assert "The perfect model is left out" in page
    claims = pd.read_csv(results / "reproduction.csv")
    assert (
        claims.loc[~claims["claim"].str.contains("GBSG2|Table 2"), "agrees"]
        .isna()
        .all()
    )

    # Within a queue, the logit's distance from tau orders patients as h_tau does.
    curves = pd.read_csv(results / "metrics/GBSG2/curves.csv").set_index(
        ["method", "rate"]
    )
    pd.testing.assert_frame_equal(curves.loc["gap_ccr"], curves.loc["h_tau_ccr"])


def test_the_python_example(extended):
    assert "h_tau_ccr" in extended.call(sys.executable, "-c", PROGRAM)
    assert (extended.path / "curves.png").exists()


def test_tables_2_and_d3_do_not_depend_on_the_added_methods(extended):
    assert extended.plan(f"table2 tableD3 {WITH_CONFIG}", "methods=[]") == {}


def test_a_comment_in_the_module_reruns_nothing(edited):
    assert (
        edited('"""Nearness', '# A comment.\n    """Closeness').plan(WITH_CONFIG) == {}
    )


def test_a_statement_in_the_module_reruns_what_it_feeds(edited):
    rules = edited("-np.abs", "np.abs").plan(f"cohorts data {WITH_CONFIG}").keys()
    assert {"measure", "fig6", "tableS1"} <= rules
    assert not {"generate", "train_dataset", "table2", "fig5"} & rules


def test_a_score_of_the_wrong_length_gets_one_line(edited):
    folder = edited("logit(predictions.p)", "logit(predictions.p[:5])")
    output = folder.run(f"fig6 {WITH_CONFIG}", succeeds=False)
    assert (
        "Error: the score of method 'gap_ccr' has shape (5,), but there are" in output
    )


def test_a_score_that_peeks_is_refused_with_the_reason(edited):
    folder = edited("logit(predictions.p)", "predictions.label")
    output = folder.run(f"fig6 {WITH_CONFIG}", succeeds=False)
    assert "Error: in 'my_scores:logit_gap', a score cannot use the outcomes" in output
