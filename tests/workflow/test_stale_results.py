"""A result is made again, or the run is refused, whenever what it came from has
changed.
"""

import os
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "cases"
SMALL = "models=[logistic] fan_out=dataset threads=1"


def mine(**keys):
    entry = {
        "name": "mine",
        "file": "my{1}.csv",
        "outcome": "died",
        "id": "patient",
    } | keys
    return f"{SMALL} cohorts=[{entry}]".replace(": ", ":").replace(", ", ",")


@pytest.fixture(scope="module")
def pooled(tmp_path_factory, new_folder):
    folder = new_folder(tmp_path_factory.mktemp("stale"))
    text = (CASES / "cohort.csv").read_text()
    (folder.path / "my{1}.csv").write_bytes(f"Hôpital\n{text}".encode("cp1252"))
    return folder, folder.run("pooled", mine())


@pytest.fixture
def run(pooled, tmp_path, new_folder):
    return new_folder(shutil.copytree(pooled[0].path, tmp_path / "copy"))


def test_what_was_done_to_the_data_reaches_the_terminal(pooled):
    for words in (
        "as Windows-1252, which gives 'Hôpital'",
        "header is row 2",
        "in no test set",
    ):
        assert words in pooled[1]


def test_a_cohort_counts_by_its_content_and_not_its_date(run):
    path = run.path / "my{1}.csv"
    path.touch()
    assert run.plan("pooled", mine()) == {}
    path.write_bytes(path.read_bytes().replace(b"0.94", b"0.49"))
    os.utime(path, (0, 0))
    assert run.plan("pooled", mine())["train_dataset"] == 1


def test_results_copied_without_snakemakes_records(run):
    shutil.rmtree(run.path / ".snakemake")
    run.run("curves", mine())
    refusal = run.run("pooled", mine(tau=0.2), succeeds=False)
    assert "was made with another cohorts.mine.tau" in refusal
    assert "Traceback" not in refusal

    for path in run.results.iterdir():
        if path.name != "checkpoints":
            run.call("rm", "-r", path)
    run.run("pooled", mine(tau=0.2))
    assert run.pooled()["mine"].attrs["tau"] == 0.2
    assert "2 from checkpoints" in (run.results / "logs/train/mine.log").read_text()


def test_a_new_version_of_xgboost_retrains(run):
    (run.path / "site/xgboost-99.dist-info").mkdir(parents=True)
    (run.path / "site/xgboost-99.dist-info/METADATA").write_text(
        "Name: xgboost\nVersion: 99\n"
    )
    run.environment["PYTHONPATH"] = str(run.path / "site")
    run.run("pooled", mine())
    log = (run.results / "logs/train/mine.log").read_text()
    assert "2 members to train, 0 from checkpoints" in log


def test_cohorts_whose_names_would_share_a_file(folder):
    shutil.copy(CASES / "cohort.csv", folder.path)
    third = "  - {name: n300, file: cohort.csv, outcome: died, id: patient}\n"
    (folder.path / "a.yaml").write_text((CASES / "names_sign.yaml").read_text() + third)
    assert folder.plan("--configfile a.yaml", SMALL)["measure_cohort"] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--configfile", CASES / "colon.yaml"], "colon.yaml, line 6"),
        (["--configfile", "absent.yaml"], "cannot read the config absent.yaml"),
        (["--config", "preset=smoke", "fig3"], "put targets before --config"),
        (["--config", "grid={n: [300"], "--config grid="),
    ],
)
def test_a_config_that_snakemake_cannot_read_gets_one_line(folder, arguments, cause):
    (line,) = folder.call("deferlab", "run", *arguments, succeeds=False).splitlines()
    assert cause in line


def test_damaged_settings_are_named(run):
    (run.results / "settings.json").write_text("")
    output = run.run("pooled", mine(), succeeds=False)
    assert "Error: results/smoke/settings.json, which records" in output
    assert "Traceback" not in output
