"""docs/follow-up.md, followed from an installed wheel, and the changes that cost no
training.
"""

import runpy

import pandas as pd
import pytest

from deferlab.locations import WORKFLOW

PAGE = WORKFLOW / "docs/follow-up.md"
SUBSET = "fan_out=dataset threads=1 models=[logistic,svc] splits=1"


@pytest.fixture(scope="module")
def followed(tmp_path_factory, wheel):
    path = tmp_path_factory.mktemp("follow_up")
    follow = runpy.run_path(WORKFLOW / "docs/tools/follow.py")["follow"]
    return path, follow(PAGE, path, wheel)


def test_the_report_leads_with_the_new_score(followed):
    path, output = followed
    first_section = (
        (path / "results/follow_up/report.html").read_text().split("<section")[1]
    )
    assert "Logit gap against the other methods" in first_section
    curves = pd.concat(
        pd.read_csv(path / f"results/follow_up/metrics/{name}/curves.csv").query(
            "rate == 0.3"
        )
        for name in ("TRACE", "GBSG2", "cost")
    )
    own = curves[curves["method"] == "gap"]
    missed = (own["fn"] / ((own["fn"] + own["tp"]) / own["coverage_positive"])).mean()
    assert f"Logit gap misses {missed:.0%} of the positives" in first_section
    assert "Logit gap misses" in " ".join(output.split())


def test_table_s1_tests_against_it_and_table_2_stays_the_papers(followed):
    tables = followed[0] / "results/follow_up/tables"
    ours, papers = (
        pd.read_csv(tables / f"{name}.csv") for name in ("tableS1", "table2")
    )
    assert set(ours.loc[ours["p"].isna(), "method"]) == {"gap"}
    assert set(papers.loc[papers["p"].isna(), "method"]) == {"h_tau_ccr"}
    assert set(ours["method"]) == {*papers["method"], "gap", "vote_ccr"}


def test_the_scores_have_rows_in_stress_wherever_they_can(followed):
    path, output = followed
    table = pd.read_csv(path / "results/follow_up/metrics/stress.csv")
    assert table.query("dataset == 'TRACE'")["method"].value_counts()[
        ["gap", "vote_ccr"]
    ].tolist() == [22, 21]
    assert "The stress study leaves vote_ccr out" in output


def test_the_survey_counts_the_wins_of_the_score_that_needs_no_members(followed):
    path, output = followed
    wins = pd.read_csv(path / "results/follow_up/metrics/survey_wins.csv").query(
        "method == 'gap'"
    )
    n_cohorts = pd.read_csv(path / "results/follow_up/metrics/survey_cells.csv")[
        "cohort"
    ].nunique()
    assert len(wins) == 6 * 3
    assert set(wins["wins"] + wins["ties"] + wins["losses"]) == {n_cohorts}
    assert f"on {n_cohorts} open cohorts" in " ".join(PAGE.read_text().split())
    table = (path / "results/follow_up/tables/tableS7.md").read_text()
    assert "Wins / ties / losses of Logit gap" in table
    assert "Split vote + CCR is left out" in table
    assert "The survey leaves out vote_ccr" in output


def test_nothing_was_trained_and_the_comparison_names_the_change(followed):
    path, _ = followed
    assert not list(path.glob("results/*/members"))
    assert "models" in set(pd.read_csv(path / "comparison/settings.csv")["setting"])
    assert (
        pd.read_csv(path / "comparison/differences.csv")["difference"].abs().max()
        > 0.001
    )


def test_a_subset_of_an_archive_or_a_run_is_as_if_only_it_was_trained(copy, folder):
    folder.run("curves", SUBSET)
    copy.run("archive", "fan_out=dataset threads=1")
    copy.run("curves", f"{SUBSET} predictions=archive archive=results/smoke/archive")
    assert "Trained 0 members" in copy.run("curves", SUBSET)
    for name in ("metrics/synthetic_curves.csv", "metrics/GBSG2/curves.csv"):
        expected = pd.read_csv(folder.results / name)
        for results in ("smoke", "smoke-archive"):
            found = pd.read_csv(copy.path / "results" / results / name)
            pd.testing.assert_frame_equal(found, expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    "source", ["", "predictions=archive archive=results/smoke/archive"]
)
def test_a_cohorts_tau_costs_no_training_and_is_in_the_footer(copy, source):
    copy.run("archive", "fan_out=dataset threads=1")
    entry = (
        "name: GBSG2, survset: GBSG2, time: time, event: event, horizon: 1095, "
        "censored: drop"
    )
    (copy.path / "tau.yaml").write_text(f"cohorts: [{{{entry}, tau: 0.2}}]")
    output = copy.run(
        "table2 --configfile tau.yaml", f"fan_out=dataset threads=1 {source}"
    )
    assert "Trained 0 members" in output
    results = copy.path / ("results/smoke-archive" if source else "results/smoke")
    table = (results / "tables/table2.md").read_text()
    assert "τ = 0.2)" in table
    assert "tau 0.2 in GBSG2" in table
