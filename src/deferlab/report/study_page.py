"""The workflow's report, assembled from the figures and tables on disk."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from deferlab.predictions import Predictions
from deferlab.report.finding import PROBLEM
from deferlab.report.page import Section
from deferlab.report.typeset import Typeset
from deferlab.storage import PathLike

# The parts of the page, by what their exhibits are about.
_PARTS = {
    "grid": "Synthetic data",
    "cohorts": "Real cohorts",
    "both papers": "Both papers together",
    "method": "The method",
}
_FOR_A_HOSPITAL = ("fig6", "table2", "tableA1", "tableS1")


def in_order(
    found: Sequence[str],
    assessed: Sequence[Section],
    exhibits: Mapping[str, Section],
    claims: Sequence[Section],
    about_the_run: Sequence[Section],
) -> list[Section]:
    """The page opens with the finding and Fig. 3 or, if the grid did not run, a user's cohort."""
    opening, rest = [], dict(exhibits)
    if figure := rest.pop("fig3", None):
        caption = Typeset("", [], " ".join([f"{figure.title}.", *figure.paragraphs]))
        text = [PROBLEM, " ".join(found)]
        opening = [Section("What was found", text, caption.html(), figure.image)]
    parts = list(_PARTS.values())
    return [
        *opening,
        *assessed,
        *sorted(rest.values(), key=lambda section: parts.index(section.part)),
        *(section._replace(part="Against the paper") for section in claims),
        *(section._replace(part="About this run") for section in about_the_run),
    ]


def without_the_papers(
    exhibits: Mapping[str, Section], page: str
) -> tuple[dict[str, Section], list[Section], Section]:
    """The exhibits for a hospital's page, those for a second page, and the link to it."""
    kept = {name: section for name, section in exhibits.items() if name in _FOR_A_HOSPITAL}
    moved = {name: section for name, section in exhibits.items() if name not in kept}
    text = "The other figures and tables of the two papers, made from these patients, are here:"
    return kept, in_order([], [], moved, [], []), Section("The papers' exhibits", [text], link=page)


def read_sections(path: PathLike) -> list[Section]:
    return [Section(**fields) for fields in json.loads(Path(path).read_bytes())]


def data_section(cohorts: Iterable[Predictions], conditions: Iterable[Predictions]) -> Section:
    """Who is in each pooled table, and who is not."""
    paragraphs = []
    for pooled in cohorts:
        counts = (
            f"{pooled.name}: {len(pooled)} rows evaluated, {pooled.y.sum()} of them positive; "
            f"{pooled.untested} more fell in no test set."
        )
        paragraphs.append(" ".join([counts, *pooled.notes]))
    if untested := [pooled.untested for pooled in conditions]:
        paragraphs.append(
            f"Synthetic data sets: {len(untested)}. In {sum(map(bool, untested))} of them, up to "
            f"{max(untested)} rows fell in no test set and are left out."
        )
    return Section("The data", paragraphs)


def exhibit_section(exhibit: Mapping[str, Any], caption: PathLike, path: PathLike) -> Section:
    """A figure's PNG or a table's HTML, under a caption whose first paragraph is its title."""
    template = Template(Path(caption).read_text(encoding="utf-8"), undefined=StrictUndefined)
    # The captions also serve `snakemake --report`, which gives them this shape.
    title, *paragraphs = template.render(snakemake={"params": exhibit}).split("\n\n")
    # The grid's figures come in pairs, which differ only in their sample size.
    size = f" (N = {exhibit['n']})" if exhibit["n"] and "N = " not in exhibit["label"] else ""
    part = _PARTS.get(exhibit["about"], _PARTS["grid"])
    section = Section(f"{exhibit['label']}. {title}{size}", paragraphs, part=part)
    content = Path(path).read_bytes()
    is_figure = Path(path).suffix == ".png"
    return section.with_image(content) if is_figure else section._replace(table=content.decode())


def provenance_section(path: PathLike) -> Section:
    record = json.loads(Path(path).read_bytes())
    config = record["config"]
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    commit = record["commit"] or "unknown"
    run = f"Preset {config['preset']}, {config['engine']} engine, commit {commit}."
    if commits := record.get("archive_commits"):
        run += f" The archived predictions were made at {', '.join(commits)}."
    return Section("Provenance", [run, f"{versions}.", "provenance.json holds the whole config."])
