"""The target `beyond`, and replicates on each route."""

from pathlib import Path

import pandas as pd
import pytest

from deferlab.config import WORKFLOW

SMALL = "fan_out=dataset threads=1 models=[logistic] replicates=2"
REPLICATE = "n300_p0.15_d1.0_r1"


@pytest.fixture(scope="module")
def beyond(tmp_path_factory, new_folder):
    folder = new_folder(tmp_path_factory.mktemp("beyond"))
    folder.run("beyond archive --cores 2", SMALL)
    return folder


def test_the_report_has_each_study_with_its_table(beyond):
    html = (beyond.results / "beyond/report.html").read_text()
    sections = html.split("<section")[2:]
    # Whichever studies are there: one may be added or deleted.
    numbers = sorted(path.stem[4:] for path in beyond.results.glob("figures/figS*.png"))
    assert {"2", "3", "5"} <= set(numbers)
    assert [section.count("<img") for section in sections] == [1] * len(numbers)
    for number, section in zip(numbers, sections, strict=True):
        assert f"Figure S{number}." in section
        assert (beyond.results / f"tables/tableS{number}.html").read_text() in section
    assert "over 2 data sets" in html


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
    trained, again = (pd.read_csv(f / "replicates/summary.csv") for f in (beyond.results, rebuilt))
    pd.testing.assert_frame_equal(trained, again, atol=1e-4)
    assert REPLICATE in set(pd.read_csv(rebuilt / "verify.csv")["dataset"])


def test_a_cluster_gets_a_task_for_each_replicate(folder):
    assert f"pooled/{REPLICATE}.parquet" in folder.run("list_training", SMALL)


def test_a_users_generator_has_no_perfect_model(folder):
    (folder.path / "mine.py").write_text("from deferlab.data.synthetic import gaussians\n")
    rules = folder.plan("all beyond", f"{SMALL} generator=mine:gaussians")
    assert {"figS3", "figS4"} <= rules.keys()
    assert not {"population", "figS2", "figS5"} & rules.keys()
