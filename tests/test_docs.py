"""The manual's links, its pictures and its generated pages."""

import re
import runpy
import subprocess

import pytest

from deferlab import entropy, h_tau
from deferlab.locations import WORKFLOW

PAGES = [
    WORKFLOW / "README.md",
    WORKFLOW / "CHANGELOG.md",
    WORKFLOW / "CONTRIBUTING.md",
    WORKFLOW / "config/README.md",
    *sorted(WORKFLOW.glob("docs/*.md")),
]


def test_the_generated_pages_are_current():
    pages = runpy.run_path(WORKFLOW / "docs/tools/reference.py")["pages"]()
    for path, text in pages.items():
        assert (WORKFLOW / path).read_text() == text, "run `make reference`"


def test_every_picture_is_shown_and_together_they_are_under_3_mb():
    pictures = list(WORKFLOW.glob("docs/pictures/*"))
    text = "".join(page.read_text() for page in PAGES)
    assert [path for path in pictures if f"pictures/{path.name})" not in text] == []
    assert sum(path.stat().st_size for path in pictures) < 3_000_000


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
