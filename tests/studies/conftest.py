"""The archive's results: against independent prototypes, and as the docs show them."""

import pandas as pd
import pytest

from deferlab import compare_methods, rejection_curves
from deferlab.config import resolve
from deferlab.data.cohorts import build_cohort
from deferlab.data.synthetic import generate
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.pooling import pool
from deferlab.launch.design import Design
from deferlab.locations import WORKFLOW
from deferlab.pooled_sources import SourceRecord
from deferlab.predictions import Predictions
from deferlab.report.look import Look
from deferlab.selective.asymmetry import asymmetry
from deferlab.selective.methods import COMPARED
from deferlab.storage import write_csv
from deferlab.studies.imbalance import summaries
from deferlab.studies.imbalance.claims import claims
from deferlab.studies.imbalance.page import claims_table

PRINTED = pd.read_csv(WORKFLOW / "resources/paper_phase_diagram.csv")


class Run:
    """What the workflow makes of an archive, in one process."""

    def __init__(self, folder, **user):
        self.config = config = resolve(user)
        self.design = design = Design(config, user)
        archive = Archive(WORKFLOW / "resources/archive" / config.preset)
        self.pooled = {}
        for name in design.datasets:
            condition = design.conditions.get(name)
            data = (
                generate(condition) if condition else build_cohort(design.entries[name])
            )
            data.write(folder / f"{name}.data")
            rows = archive.members(name, data)
            sources = SourceRecord.of(
                folder / name,
                data=folder / f"{name}.data",
                members=archive.folder / f"{name}.parquet",
                rows=rows,
                decimals=config.round_probabilities,
            )
            pooled = pool(data, rows, config.round_probabilities)
            pooled.write(folder / name, data.tau, sources=sources.as_record())
            self.pooled[name] = Predictions.read(folder / name)

        grid = {
            condition: self.pooled[name]
            for name, condition in design.conditions.items()
        }
        curves = summaries.grid_curves(grid, config.rates, COMPARED)
        tested = design.asymmetry_conditions + design.cohorts
        self.claims = claims(
            PRINTED,
            summaries.grid_summary(grid, curves, COMPARED),
            self.stacked(
                lambda pooled: asymmetry(pooled, config.asymmetry_bins), tested
            ),
            self.stacked(compare_methods, design.cohorts),
            self.stacked(rejection_curves, design.cohorts),
        )
        write_csv(self.claims, folder / "reproduction.csv")
        self.claims_table = claims_table(folder / "reproduction.csv")

    def stacked(self, measure, names):
        tables = [measure(self.pooled[name]).assign(dataset=name) for name in names]
        return pd.concat(tables) if tables else pd.DataFrame()


@pytest.fixture(scope="session")
def paper(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("paper"), preset="paper")


@pytest.fixture
def as_published(tmp_path):
    return Run(
        tmp_path, preset="as_published", cohorts=[], grid={"n": [1000], "prior": [0.1]}
    )


@pytest.fixture
def assert_shown():
    def assert_shown(page, typeset, parts=slice(None)):
        text = (WORKFLOW / f"docs/{page}.md").read_text()
        for table in (
            typeset._replace(note="").markdown().strip().split("\n\n")[1:][parts]
        ):
            assert f"\n\n{table}\n\n" in text, f"docs/{page}.md should have:\n\n{table}"

    with Look(titles=Design(resolve({}), {}).shown_titles).applied():
        yield assert_shown
