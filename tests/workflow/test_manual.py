"""The manual's examples, followed from an installed wheel as a reader would.

test_follow_up.py and test_extending.py follow the two pages that this file lacks.
"""

import re
import runpy

import pytest

from deferlab.locations import WORKFLOW

follow = runpy.run_path(WORKFLOW / "docs/tools/follow.py")["follow"]


@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("../README", "example/list.csv"),
        ("cohort-to-rule", "watch/monitor.json"),
        ("evaluate", "example/models/report.html"),
        ("cutoffs", "example/list.csv"),
        ("classes", "example/answers/report.html"),
        ("python", "example/curves.png"),
        ("model", "list.csv"),
        ("cohort", "results/quick/papers.html"),
        ("censoring", "liver_watch/monitor.json"),
        ("adni", "results/quick/tables/tableA1.tex"),
        ("decompose", "example/by_class/report.html"),
    ],
)
def test_a_page_runs_and_prints_what_it_shows(page, made, tmp_path, wheel):
    follow(WORKFLOW / f"docs/{page}.md", tmp_path, wheel)
    assert (tmp_path / made).exists()


def test_the_ten_patients(tmp_path, wheel):
    assert "h_tau_ccr D E F G" in follow(WORKFLOW / "docs/example.md", tmp_path, wheel)


def test_reproducing_the_papers_makes_every_file_that_the_page_names(tmp_path, wheel):
    page = WORKFLOW / "docs/run-the-study.md"
    follow(page, tmp_path, wheel)
    named = re.findall(r"`(results/[^`]+)`", page.read_text())
    assert "results/paper-archive/index.html" in named
    assert [path for path in named if not (tmp_path / path).exists()] == []


def test_the_gallery_names_every_figure_and_table_of_the_workflow(folder):
    listed = folder.call("deferlab", "run", "--list-target-rules")
    targets = re.findall(r"^((?:fig|table)[A-Z]?\d\w*|perclass_\w+)", listed, re.M)
    gallery = (WORKFLOW / "docs/gallery.md").read_text()
    assert "fig3" in targets
    assert [name for name in targets if f"`{name}`" not in gallery] == []
