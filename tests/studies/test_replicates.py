import json
import shutil

import numpy as np
import pandas as pd
import pytest

from deferlab import InputError
from deferlab.config import resolve
from deferlab.data.synthetic import Condition, conditions, generate
from deferlab.ensemble.members import train_member
from deferlab.ensemble.pooling import pool
from deferlab.ensemble.recipe import Recipe
from deferlab.launch.design import Design
from deferlab.locations import WORKFLOW
from deferlab.predictions import Predictions
from deferlab.studies.replicates.analysis import read_summary, replicate_summary, spread
from deferlab.studies.replicates.exhibits import replicates_table

SHIPPED = WORKFLOW / "resources/replicates"
QUICK = resolve({"preset": "quick"})


def shipped(folder=SHIPPED):
    return read_summary(folder / "manifest.json")


def test_replicates_add_data_sets_and_leave_the_authors_alone():
    one, three = (Design(resolve({"replicates": count}), {}) for count in (1, 3))
    assert (len(one.datasets), len(three.datasets)) == (56 + 3, 3 * 56 + 3)
    assert three.originals == one.datasets
    assert three.of_size(300) == one.of_size(300)
    assert three.definition("n300_p0.10_d1.0") == {"n": 300, "prior": 0.1, "d": 1}
    assert three.definition("n300_p0.10_d1.0_r2")["replicate"] == 2


def test_cells_that_share_the_authors_seed_share_no_rows_in_a_replicate():
    def shared_rows(first, second):
        return len(
            set(generate(first).features["x19"]) & set(generate(second).features["x19"])
        )

    # 1000 x prior + 100 x d is 200 for both.
    assert shared_rows(Condition(300, 0.1, 1), Condition(300, 0.15, 0.5)) == 255
    assert shared_rows(Condition(300, 0.1, 1, 1), Condition(300, 0.15, 0.5, 1)) == 0
    assert shared_rows(Condition(300, 0.1, 1, 1), Condition(300, 0.1, 1, 2)) == 0
    assert shared_rows(Condition(300, 0.1, 1, 1), Condition(300, 0.1, 1.0, 1)) == 300


def test_the_spread_counts_only_defined_values():
    cell = {"n": 300, "prior": 0.1, "d": 1.0}
    values = {
        "sensitivity_h_total": [0.2, np.nan, 0.6],
        "gain_h_tau_ccr": 0,
        "asymmetry_p": 1,
    }
    summary = pd.DataFrame(cell | {"replicate": [0, 1, 2]} | values)
    printed = pd.DataFrame([cell | {"sensitivity_h_total": 0.3, "gain_h_tau_ccr": 0.5}])
    row = spread(summary, {"generator": None}, printed).iloc[0]
    assert list(row[["mean", "sd", "defined", "printed"]]) == pytest.approx(
        [0.4, 0.08**0.5, 2, 0.3]
    )
    assert spread(summary, {"generator": "mine:draw"}, printed)["printed"].isna().all()


def test_the_shipped_summary_is_ten_replicates_of_the_grid_under_quick():
    summary, settings = shipped()
    assert {key: settings[key] for key in QUICK.training()} == QUICK.training()
    expected = conditions(QUICK.grid.n, QUICK.grid.prior, QUICK.grid.d, 10)
    assert list(summary[list(Condition._fields)].itertuples(index=False)) == expected


def test_retraining_a_shipped_replicate_gives_its_row(tmp_path):
    condition = Condition(300, 0.3, 1.0, replicate=1)
    dataset = generate(condition)
    members = pd.concat(
        train_member(dataset, Recipe.of(QUICK.training(), model), split).assign(
            model=model, split=split
        )
        for split in range(QUICK.splits)
        for model in QUICK.models
    )
    pool(dataset, members).write(tmp_path / "pooled.parquet", dataset.tau)
    pooled = {condition: Predictions.read(tmp_path / "pooled.parquet")}
    ours = replicate_summary(pooled, QUICK.rates, QUICK.asymmetry_bins)
    stored = shipped()[0].merge(ours[list(Condition._fields)])
    pd.testing.assert_frame_equal(ours, stored, atol=0.002)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"summary_digest": "0"}, "fails the checksum"),
        ({"format_version": 99}, "upgrade deferlab"),
    ],
)
def test_a_damaged_or_newer_summary_is_refused(change, message, tmp_path):
    shutil.copy(SHIPPED / "summary.csv", tmp_path)
    manifest = json.loads((SHIPPED / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | change))
    with pytest.raises(InputError, match=message):
        shipped(tmp_path)


def test_the_docs_give_the_false_alarms_of_the_asymmetry_test():
    printed = pd.read_csv(WORKFLOW / "resources/paper_phase_diagram.csv")
    _, typeset = replicates_table(spread(*shipped(), printed))
    text = " ".join((WORKFLOW / "docs/reproduction.md").read_text().split())
    for size, count in typeset.parts[-1].rows:
        assert f"{count} at {size}" in text
