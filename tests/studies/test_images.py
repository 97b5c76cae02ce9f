"""The results that ship in `resources/neural/`, and the docs' tables of them."""

import pandas as pd
import pytest

from deferlab.config import resolve
from deferlab.errors import InputError
from deferlab.locations import WORKFLOW
from deferlab.studies.images import layouts, results, summaries
from deferlab.studies.images import page as neural_page
from deferlab.studies.images.chapters import exhibits_of
from deferlab.studies.images.claims import claims

SHIPPED = WORKFLOW / "resources/neural"
SETTINGS = results.protocol(resolve({"preset": "paper"}, WORKFLOW).neural)
TABLES = results.read_tables(results.stored_tables(SHIPPED / "paper", SETTINGS))
PUBLISHED = pd.read_csv(SHIPPED / "published.csv")


def test_the_docs_show_the_shipped_results():
    page = (WORKFLOW / "docs/per-class.md").read_text()
    winners = layouts.winners(summaries.winners(TABLES["networks"], TABLES["policies"]))
    table = winners.markdown().strip().split("\n\n")[1]
    assert f"\n\n{table}\n\n" in page, f"docs/per-class.md should have:\n\n{table}"

    verdicts = claims(PUBLISHED, TABLES).query("minus.isna()")
    shift = verdicts.query("metric == 'auroc' and posterior == 'kl_off'")
    assert "| {:.3f} | {:.3f} | {:.3f} | {:.3f} |".format(*shift["estimate"]) in page
    is_own = verdicts["experiment"].isin(["shift", "end_to_end"])
    for rows in (verdicts[is_own], verdicts[~is_own]):
        assert (
            "| {agrees} | {unclear} | {differs} |".format(
                **rows["verdict"].value_counts()
            )
            in page
        )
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
    with pytest.raises(
        InputError, match=r"shift\.parquet is missing, or fails the checksum"
    ):
        results.stored_tables(tmp_path, SETTINGS)


@pytest.mark.parametrize(
    ("experiment", "seeds"), [("shift", 1), ("retina", 0), ("frozen", 1)]
)
def test_too_few_seeds_for_an_interval_are_refused(experiment, seeds):
    with pytest.raises(InputError, match="seeds must be at least 2"):
        resolve({"neural": {experiment: {"seeds": seeds}}}, WORKFLOW)


def test_a_page_without_the_shift_and_with_a_share_of_noise_that_the_paper_lacks(
    tmp_path,
):
    assert resolve({"neural": {"shift": {"seeds": 0}}}).neural.shift.seeds == 0
    noise = TABLES["noise"].query("noise in (0, 0.2)").replace({"noise": {0.2: 0.25}})
    tables = {"noise": noise}
    chapters = [
        each.write(tmp_path) for each in exhibits_of("noise", tables, PUBLISHED)
    ]
    verdicts = claims(PUBLISHED, tables)
    page = tmp_path / "report.html"
    neural_page.write_page(
        page,
        found=neural_page.what_was_found(tables, verdicts),
        claims=verdicts,
        chapters=chapters,
        departures={},
        left_out=[],
        footer="",
    )
    assert "<td>25%</td>" in page.read_text()
    assert "MC dropout; Out-of-distribution detection" in page.read_text()


def test_the_counts_of_the_missed_are_whole_numbers_of_the_critical_cases():
    policies = TABLES["policies"].query("metric == 'missed_80' and policy == 'none'")
    assert policies["value"].to_numpy() == pytest.approx(
        policies["value"].round(), abs=1e-6
    )
    # At full coverage, every policy misses those whom the network does.
    ends = TABLES["policy_curves"].query("coverage == 1 and policy == 'mi'")
    keys = ["experiment", "posterior", "rule"]
    expected = policies.groupby(keys)["value"].mean()
    found = ends.set_index(keys)["missed"].sort_index()
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-5)


def test_the_results_under_dropout_get_verdicts():
    figures = claims(PUBLISHED, TABLES).query("topic == 'dropout' and minus.isna()")
    assert len(figures) == 10 * 2
    assert set(figures["verdict"]) <= {"agrees", "unclear", "differs"}
