"""The worked pages, followed as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from deferlab import entropy, h_tau
from deferlab.locations import WORKFLOW

PAGES = [
    WORKFLOW / "README.md",
    WORKFLOW / "config/README.md",
    *sorted(WORKFLOW.glob("docs/*.md")),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("../README", "example/list.csv"),
        ("evaluate", "example/evaluation/report.html"),
        ("cutoffs", "example/list.csv"),
        ("classes", "example/answers/report.html"),
        ("monitor", "watch/monitor.json"),
        ("example", "."),
        ("python", "example/curves.png"),
        ("decisions", "list.csv"),
        ("cohort", "results/quick/papers.html"),
        ("censoring", "liver_watch/monitor.json"),
        ("adni", "results/quick/tables/tableA1.tex"),
        ("decompose", "example/by_class/report.html"),
    ],
)
def test_a_worked_page(page, made, tmp_path):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    }
    text = (WORKFLOW / f"docs/{page}.md").read_text()
    output = ""
    for language, block in re.findall(
        r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE
    ):
        if named := re.match(r"# (\S+\.(?:yaml|py))\n", block):
            (tmp_path / named[1]).write_text(block)
        elif language == "text":
            assert block in output
        elif language in ("bash", "python"):
            command = [language, "-ec" if language == "bash" else "-c", block]
            done = subprocess.run(
                command,
                cwd=tmp_path,
                env=environment,
                capture_output=True,
                text=True,
                check=False,
            )
            assert done.returncode == 0, done.stderr[-4000:]
            output = done.stdout
    assert (tmp_path / made).exists()


@pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: str(page.relative_to(WORKFLOW))
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()
    ):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ]


@pytest.mark.parametrize(
    "command", re.findall(r"^make\b[^#\n]*", PAGES[0].read_text(), re.M)
)
def test_the_readmes_make_commands_have_recipes(command):
    """What they start is run by the workflow's tests."""
    done = subprocess.run(
        [*command.split(), "--dry-run"], cwd=WORKFLOW, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_the_ten_patients_scores():
    text = (WORKFLOW / "docs/example.md").read_text()
    rows = dict(re.findall(r"^\| (p|Entropy|H_tau) \| ([\d.*| ]{40,})$", text, re.M))
    p, *scores = (
        [float(x) for x in re.findall(r"[\d.]+", row)] for row in rows.values()
    )
    assert scores == [pytest.approx(s, abs=0.005) for s in (entropy(p), h_tau(p, 0.3))]
