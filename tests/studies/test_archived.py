"""The archive's results: against independent prototypes, and as the docs show them."""

import pandas as pd
import pytest

from deferlab import compare_methods, rejection_curves
from deferlab.config import WORKFLOW, resolve
from deferlab.data.cohorts import build_cohort
from deferlab.data.synthetic import generate
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.pooling import pool
from deferlab.predictions import Predictions
from deferlab.report.beyond_tables import controls_table, replicates_table
from deferlab.report.claims import claims_table
from deferlab.selective.asymmetry import asymmetry
from deferlab.selective.methods import COMPARED
from deferlab.storage import write_csv
from deferlab.studies import summaries
from deferlab.studies.beyond import conformal, replicates
from deferlab.studies.beyond.controls import controlled_asymmetry
from deferlab.studies.claims import claims
from deferlab.studies.design import Design

PRINTED = pd.read_csv(WORKFLOW / "resources/paper_phase_diagram.csv")


class Run:
    """What the workflow makes of an archive, in one process."""

    def __init__(self, folder, **user):
        self.config = config = resolve(user)
        self.design = design = Design(config, user)
        archive = Archive(WORKFLOW / "resources/archive" / config.preset)
        self.members, self.pooled = {}, {}
        for name in design.datasets:
            condition = design.conditions.get(name)
            data = generate(condition) if condition else build_cohort(design.entries[name])
            self.members[name] = archive.members(name, data)
            pool(data, self.members[name], config.round_probabilities).write(
                folder / name, data.tau
            )
            self.pooled[name] = Predictions.read(folder / name)

        grid = {condition: self.pooled[name] for name, condition in design.conditions.items()}
        curves = summaries.grid_curves(grid, config.rates, COMPARED)
        tested = design.asymmetry_conditions + design.cohorts
        self.claims = claims(
            PRINTED,
            summaries.grid_summary(grid, curves, COMPARED),
            self.stacked(lambda pooled: asymmetry(pooled, config.asymmetry_bins), tested),
            self.stacked(compare_methods, design.cohorts),
            self.stacked(rejection_curves, design.cohorts),
        )
        write_csv(self.claims, folder / "reproduction.csv")
        self.claims_table = claims_table(folder / "reproduction.csv")

    def stacked(self, measure, names):
        tables = [measure(self.pooled[name]).assign(dataset=name) for name in names]
        return pd.concat(tables) if tables else pd.DataFrame()


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("paper"), preset="paper")


def assert_shown(page, typeset, parts=slice(None)):
    text = (WORKFLOW / f"docs/{page}.md").read_text()
    for table in typeset._replace(note="").markdown().strip().split("\n\n")[1:][parts]:
        assert f"\n\n{table}\n\n" in text, f"docs/{page}.md should have:\n\n{table}"


def test_the_docs_show_the_claims(paper):
    assert_shown("reproduction", paper.claims_table)


def test_the_docs_show_the_claims_as_published(tmp_path):
    run = Run(tmp_path, preset="as_published", cohorts=[], grid={"n": [1000], "prior": [0.1]})
    assert_shown("reproduction", run.claims_table, slice(1, 2))


def test_the_docs_show_the_shipped_replicates():
    folder = WORKFLOW / "resources/replicates"
    summary, settings = replicates.read_summary(folder / "summary.csv", folder / "manifest.json")
    _, typeset = replicates_table(replicates.spread(summary, settings, PRINTED))
    assert_shown("reproduction", typeset, slice(0, None, 2))


def test_the_docs_show_the_cohorts_sizes(paper):
    text = (WORKFLOW / "docs/method.md").read_text()
    for cohort in map(paper.pooled.get, paper.design.cohorts):
        assert f"| {len(cohort) + cohort.untested} | {cohort.tau:.3f} |" in text


def test_table_2s_stars(paper):
    starred = paper.claims[paper.claims["kind"] == "starred trial"]
    assert (len(starred), starred["agrees"].sum()) == (21, 17)
    assert "21 of 21" in set(paper.claims["ours"])


def test_the_controls_match_the_prototype_and_the_docs(paper):
    table = pd.concat(
        controlled_asymmetry(pooled, paper.members[name], "deciles", seed=42).assign(
            is_synthetic=name in paper.design.conditions
        )
        for name, pooled in paper.pooled.items()
    )
    numbers, typeset = controls_table(table.reset_index(drop=True))
    found = numbers.iloc[0][["defined", "variance", "placebo", "logit"]]
    assert list(found) == pytest.approx([39, 8.3, 5.8, 0.93], rel=0.01)
    assert_shown("findings", typeset)


def test_conformal_on_trace_matches_the_prototype(paper):
    table = conformal.compared([paper.pooled["TRACE"]], {}, seed=42).query("budget == 'rate'")
    shares = table.set_index("method")[["missed_share", "false_alarm_share"]]
    # The prototype had other halvings, and a mean of 100 has a standard error of about 0.003.
    assert list(shares.loc["mondrian"]) == pytest.approx([0.150, 0.154], abs=0.01)
    assert list(shares.loc["h_tau_ccr"]) == pytest.approx([0.121, 0.197], abs=0.01)
