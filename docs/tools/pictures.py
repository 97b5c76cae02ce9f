"""Draw the manual's pictures again, by following its pages. It needs Chromium."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from follow import follow, run
from PIL import Image

from deferlab.locations import WORKFLOW

DOCS = WORKFLOW / "docs"
FOLLOWED = ["run-the-study", "follow-up", "cohort-to-rule", "evaluate", "classes"]
STUDY = "results/paper-archive"
WIDTH = 900
PAGE_HEIGHT = 900

# Each picture by its name, and the file that it shows.
PAGES = {
    "page_papers": f"{STUDY}/index.html",
    "page_study": f"{STUDY}/report.html",
    "page_follow_up": "results/follow_up/report.html",
    "page_comparison": "comparison/report.html",
    "page_board": "wards.html",
    "page_monitor": "watch/report.html",
    "page_evaluation": "example/evaluation/report.html",
}
FIGURES_BY_FOLDER = {
    f"{STUDY}/figures": (
        "fig1 fig2 fig3 fig4 fig5 fig6 figC3 figD7 "
        "figS1 figS2 figS3 figS4 figS5 figS6 figS7 figS8a figS8d"
    ),
    f"{STUDY}/neural/figures": (
        "areas retina_curves grades_signatures grades_skewness rho grades_agreement "
        "grades_profiles confusion shift shift_scores shift_terms noise"
    ),
    "example/models/figures": "accuracy errors decision_curve subgroups",
    "example/grades/figures": "risk_coverage",
}
OF_TABLES = {
    "table_shift": "results/quick/per_class/figures/shift.png",
    "table_noise": "results/quick/per_class/figures/noise.png",
}


def photograph(browser: str, page: Path) -> Path:
    """Take a picture of a page's first screen, and give its file."""
    picture = page.with_suffix(".png")
    flags = [
        "--headless",
        "--disable-background-networking",
        "--hide-scrollbars",
        f"--user-data-dir={page.parent / 'browser'}",
        f"--window-size={WIDTH},{PAGE_HEIGHT}",
        f"--screenshot={picture}",
    ]
    if os.geteuid() == 0:
        # Chromium does not start as root otherwise.
        flags.append("--no-sandbox")
    run([browser, *flags, page.as_uri()], page.parent)
    return picture


def keep(source: Path, name: str) -> None:
    """Store a small copy of a picture in the manual."""
    with Image.open(source) as picture:
        small = picture.convert("RGB")
    small.thumbnail((WIDTH, 2 * WIDTH), Image.Resampling.LANCZOS)
    small.quantize(128, method=Image.Quantize.MAXCOVERAGE).save(
        DOCS / f"pictures/{name}.png", optimize=True
    )


def draw(folder: Path, browser: str) -> None:
    """Make every page and figure in `folder`, and keep their pictures."""
    for page in FOLLOWED:
        print(f"Following docs/{page}.md", flush=True)
        follow(DOCS / f"{page}.md", folder)
    print("Running the further studies", flush=True)
    stored = ["--config", "preset=paper", "predictions=archive"]
    run(["deferlab", "run", "beyond", *stored], folder)
    run(["deferlab", "run", "per_class"], folder)
    for name, page in PAGES.items():
        keep(photograph(browser, folder / page), name)
    for figures, names in FIGURES_BY_FOLDER.items():
        for name in names.split():
            keep(folder / figures / f"{name}.png", name)
    for name, figure in OF_TABLES.items():
        keep(folder / figure, name)


if __name__ == "__main__":
    chromium = shutil.which("chromium")
    if not chromium:
        sys.exit("Error: the pictures of pages need `chromium` on the PATH")
    with tempfile.TemporaryDirectory() as work:
        draw(Path(work), chromium)
