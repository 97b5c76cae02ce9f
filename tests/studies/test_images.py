"""The results that ship in `resources/neural/`, and the docs' tables of them."""

import pandas as pd
import pytest

from deferlab.config import WORKFLOW, resolve
from deferlab.errors import InputError
from deferlab.studies.images import layouts, results, summaries
from deferlab.studies.images import page as neural_page
from deferlab.studies.images.claims import claims

SHIPPED = WORKFLOW / "resources/neural"
SETTINGS = results.protocol(resolve({"preset": "paper"}, WORKFLOW).neural)
TABLES = results.read_tables(results.stored_tables(SHIPPED / "paper", SETTINGS))


def test_the_docs_show_the_shipped_results():
    page = (WORKFLOW / "docs/per-class.md").read_text()
    winners = layouts.winners(summaries.winners(TABLES["networks"], TABLES["policies"]))
    table = winners.markdown().strip().split("\n\n")[1]
    assert f"\n\n{table}\n\n" in page, f"docs/per-class.md should have:\n\n{table}"

    verdicts = claims(pd.read_csv(SHIPPED / "published.csv"), TABLES).query("minus.isna()")
    shift = verdicts.query("metric == 'auroc' and posterior == 'kl_off'")
    assert "{:.3f}, {:.3f}, {:.3f} and {:.3f}".format(*shift["estimate"]) in page
    assert (shift["estimate"] - shift["paper"]).abs().max() < 0.0035


def test_they_are_small_and_have_every_seed_of_the_preset():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 2_000_000
    assert results.read_manifest(SHIPPED / "paper/manifest.json")[0] == SETTINGS
    rows = pd.concat(TABLES[name] for name in ("shift", "noise", "networks"))
    for experiment in ("shift", "end_to_end", "frozen", "retina", "grades"):
        seeds = set(rows.loc[rows["experiment"] == experiment, "seed"])
        assert seeds == set(range(SETTINGS[experiment]["seeds"]))


def test_other_settings_and_damaged_tables_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"neural\.test_images is 7, not 10000"):
        results.stored_tables(SHIPPED / "paper", SETTINGS | {"test_images": 7})
    for path in (SHIPPED / "paper").iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (tmp_path / "shift.parquet").write_bytes(b"other")
    with pytest.raises(InputError, match=r"shift\.parquet is missing, or fails the checksum"):
        results.stored_tables(tmp_path, SETTINGS)


@pytest.mark.parametrize(("experiment", "seeds"), [("shift", 1), ("retina", 0), ("frozen", 1)])
def test_too_few_seeds_for_an_interval_are_refused(experiment, seeds):
    with pytest.raises(InputError, match="seeds must be at least 2"):
        resolve({"neural": {experiment: {"seeds": seeds}}}, WORKFLOW)


def test_a_page_without_the_shift_and_with_a_share_of_noise_that_the_paper_lacks(
    tmp_path, monkeypatch
):
    assert resolve({"neural": {"shift": {"seeds": 0}}}).neural.shift.seeds == 0
    monkeypatch.setattr(neural_page, "_selection", lambda tables: [])
    tables = {name: table for name, table in TABLES.items() if name != "shift"}
    tables["noise"] = TABLES["noise"].query("noise in (0, 0.2)").replace({"noise": {0.2: 0.25}})
    published = pd.read_csv(SHIPPED / "published.csv")
    page = tmp_path / "report.html"
    neural_page.write_page(tables, published, claims(published, tables), page, {}, False)
    assert "<td>25%</td>" in page.read_text()
    assert "out-of-distribution detection, were not tested" in page.read_text()
