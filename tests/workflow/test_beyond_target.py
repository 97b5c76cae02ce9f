"""The target `beyond`, and replicates on each route."""

import re
from pathlib import Path

import pandas as pd
import pytest

from deferlab import Predictions, compare_methods
from deferlab.locations import WORKFLOW

SMALL = "fan_out=dataset threads=1 models=[logistic] replicates=2"
REPLICATE = "n300_p0.15_d1.0_r1"


@pytest.fixture(scope="module")
def beyond(tmp_path_factory, new_folder):
    folder = new_folder(tmp_path_factory.mktemp("beyond"))
    folder.run("beyond archive --cores 2", SMALL)
    return folder


def test_the_report_has_each_figure_and_table_in_order(beyond):
    html = (beyond.results / "beyond/report.html").read_text()
    # Whichever studies are there: one may be added or deleted.
    numbers = sorted(path.stem[4:] for path in beyond.results.glob("figures/figS*.png"))
    assert {"2", "3", "5", "8a", "8d"} <= set(numbers)
    assert re.findall(r"<h2>Figure S(\w+)\.", html) == numbers
    assert html.count("<img") == len(numbers)
    for table in beyond.results.glob("tables/tableS*.html"):
        assert table.read_text() in html
    assert "over 2 data sets" in html


def test_a_further_run_of_a_cohort_is_that_of_another_seed(beyond, folder):
    folder.run(
        "pooled", "fan_out=dataset threads=1 models=[logistic] seed=1 only=GBSG2"
    )
    runs = [beyond.pooled()["GBSG2"], folder.pooled()["GBSG2"]]
    pd.testing.assert_frame_equal(beyond.pooled()["GBSG2.r1"], runs[1])

    tau = Predictions.read(folder.results / "pooled/GBSG2.parquet").tau
    tables = [
        compare_methods(run["label"], run["mean"], tau, resamples=50) for run in runs
    ]
    first, second = (
        t.query("support == 'sweep'").set_index(["method", "metric"]) for t in tables
    )
    luck = pd.read_csv(beyond.results / "tables/tableS9.csv").set_index(
        ["method", "metric"]
    )
    first = first.loc[luck.index]
    second = second.loc[luck.index]
    # The SD of two values is their distance over the root of 2.
    expected = (first["estimate"] - second["estimate"]).abs() / 2**0.5
    assert luck["training_sd"].to_numpy() == pytest.approx(expected.to_numpy())
    # A 95% interval spans about 3.92 SDs.
    width = (first["ci_high"] - first["ci_low"]) / luck["bootstrap_sd"]
    assert width.between(3, 4.6).all()


def test_patients_with_one_prediction_are_left_out_of_every_control(beyond):
    # One model and two splits give few patients a second prediction.
    assert pd.read_csv(beyond.results / "metrics/controls.csv")["ratio"].isna().all()


def test_the_rule_selects_the_expected_cohorts_and_nothing_leaks(beyond):
    ours = pd.read_csv(beyond.results / "metrics/survey_cells.csv")
    expected = pd.read_csv(Path(__file__).parents[1] / "expected/cohort_cells.csv")
    cells = expected.columns.drop("logistic_auroc")
    pd.testing.assert_frame_equal(ours[cells], expected[cells])
    # The prototype kept a missing category as a level of its own, where we fill it in.
    assert (ours["logistic_auroc"] - expected["logistic_auroc"]).abs().max() < 0.03


def test_the_docs_show_the_survey(beyond):
    table = (beyond.results / "tables/tableS7.md").read_text().split("\n\n")[1]
    assert table in (WORKFLOW / "docs/findings.md").read_text(), table


def test_a_replicate_is_archived_rebuilt_and_verified(beyond, folder):
    archived = f"{SMALL} predictions=archive archive={beyond.results / 'archive'}"
    folder.run("replicates verify", f"{archived} verify={{'members':6}}")
    rebuilt = folder.path / "results/smoke-archive"
    trained, again = (
        pd.read_csv(f / "replicates/summary.csv") for f in (beyond.results, rebuilt)
    )
    pd.testing.assert_frame_equal(trained, again, atol=1e-4)
    assert REPLICATE in set(pd.read_csv(rebuilt / "verify.csv")["dataset"])


def test_a_cluster_gets_a_task_for_each_replicate(folder):
    assert f"pooled/{REPLICATE}.parquet" in folder.run("list_training", SMALL)


def test_a_users_generator_has_no_perfect_model(folder):
    (folder.path / "mine.py").write_text(
        "from deferlab.data.synthetic import gaussians\n"
    )
    rules = folder.plan("all beyond", f"{SMALL} generator=mine:gaussians")
    assert {"figS3", "figS4"} <= rules.keys()
    assert not {"population", "figS2", "figS5"} & rules.keys()
