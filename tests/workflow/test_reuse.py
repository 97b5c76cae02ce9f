"""The study as others reuse it: changed, imported as a module, and put in a
manuscript.
"""

import os
import re
import shutil
import tarfile

import pandas as pd
import pytest
from PIL import Image

from deferlab.locations import WORKFLOW

BATCHED = "fan_out=dataset threads=1"


@pytest.mark.parametrize("from_wheel", [False, True])
def test_a_project_imports_it_as_a_module(copy, wheel, from_wheel):
    """It starts from a finished run, and makes the two exhibits again."""
    (snakefile,) = re.findall(
        r"```py\n(.*?)```", (WORKFLOW / "docs/module.md").read_text(), re.S
    )
    snakefile = snakefile.replace(
        '"smoke"', '"smoke", "fan_out": "dataset", "threads": 1'
    )
    (copy.path / "Snakefile").write_text(
        f'configfile: "config/config.yaml"\n{snakefile}'
    )
    (copy.path / "config").mkdir()
    (copy.path / "config/config.yaml").write_text("samples: [a, b]\n")
    for name in ("figures", "tables"):
        shutil.rmtree(copy.results / name)
    if from_wheel:
        copy.environment |= wheel
    copy.call("snakemake", "bundle", "--cores", "2", "--rerun-triggers", "mtime")
    with tarfile.open(copy.path / "exhibits.tar") as bundle:
        assert {
            "results/smoke/tables/table2.tex",
            "results/smoke/figures/fig3.pdf",
        } <= set(bundle.getnames())


def test_labels_follow_the_config(copy):
    changes = (
        "rates=[0,0.05,0.1] headline_rate=0.15 exhibits={'width':120,'footer':false}"
    )
    printed = copy.run("fig3 table2 reproduction", f"{BATCHED} {changes}")
    assert (
        "differs from the last in results/smoke in rates, headline_rate, exhibits"
        in printed
    )
    assert not (copy.results / "provenance.json").exists()
    assert set(pd.read_csv(copy.results / "metrics/n300/summary.csv")["rate"]) == {0.15}

    with Image.open(copy.results / "figures/fig3.png") as figure:
        assert figure.width / 200 * 25.4 == pytest.approx(119, abs=1)
        stamp = figure.info["Description"]
    assert re.fullmatch(r"deferlab [\d.]+, commit \S+, settings \w{12}", stamp)
    assert stamp.encode() in (copy.results / "figures/fig3.pdf").read_bytes()
    table = (copy.results / "tables/table2.tex").read_text()
    assert f"% Made by {stamp}" in table
    assert "other rates; headline" in table
    assert table.count("A dagger") == table.count(r"\label{tab:table2") == 1

    claims = pd.read_csv(copy.results / "reproduction.csv").set_index("claim")
    is_judged = claims["reason"].isna()
    assert is_judged.tolist() == claims.index.str.startswith("Asymmetry").tolist()
    assert claims.loc[~is_judged, "agrees"].isna().all()


OUTER = """
from deferlab.locations import WORKFLOW

COHORT = {"name": "W", "file": "made/cohort.csv", "outcome": "died", "id": "patient"}
SETTINGS = {"preset": "smoke", "models": ["logistic"], "fan_out": "dataset"}

module deferlab:
    snakefile: str(WORKFLOW / "workflow/Snakefile")
    prefix: "inner"
    config: {**SETTINGS, "cohorts": [COHORT]}

use rule * from deferlab as deferlab_*

rule export:
    output: "made/cohort.csv"
    shell: "cp source.csv {output}"
"""


def test_a_module_under_a_prefix_takes_a_cohort_that_the_outer_workflow_makes(folder):
    (folder.path / "Snakefile").write_text(OUTER)
    shutil.copy(WORKFLOW / "tests/cases/cohort.csv", folder.path / "source.csv")
    command = ["snakemake", "deferlab_pooled", "--cores", "1"]
    folder.call(*command)
    results = folder.path / "inner/results/smoke"
    assert len(list(results.glob("checkpoints/W/logistic/*"))) == 2
    assert not (folder.path / "results").exists()

    # As after a copy of the results, and an edit that keeps the file's old date.
    shutil.rmtree(folder.path / ".snakemake")
    cohort = folder.path / "made/cohort.csv"
    cohort.write_text("".join(cohort.read_text().splitlines(keepends=True)[:-5]))
    os.utime(cohort, (0, 0))
    assert "was made with another cohorts.W.content" in folder.call(
        *command, succeeds=False
    )
