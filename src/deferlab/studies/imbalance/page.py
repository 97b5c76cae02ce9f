"""The workflow's report, assembled from the figures and tables on disk."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from deferlab.predictions import Predictions
from deferlab.report.page import Section
from deferlab.report.wording import cohort_title
from deferlab.storage import PathLike

_MAIN_TEXT = ("fig1", "fig2", "table1", "fig3", "fig4", "fig5", "fig6", "table2")
_FOR_A_HOSPITAL = ("fig6", "table2", "tableA1", "tableS1")


def in_order(exhibits: Mapping[str, Section]) -> list[Section]:
    """The paper's main text, its appendices by their letters, and then our own, lettered S."""
    main = [name for name in _MAIN_TEXT if name in exhibits]
    rest = sorted(exhibits.keys() - main, key=lambda name: re.sub("^(fig|table)", "", name) + name)
    parts = {
        "The paper's main figures and tables": main,
        "Its appendices": [name for name in rest if "S" not in name],
        "Beyond the paper": [name for name in rest if "S" in name],
    }
    return [exhibits[name]._replace(part=part) for part, names in parts.items() for name in names]


def without_the_papers(
    exhibits: Mapping[str, Section], page: str
) -> tuple[dict[str, Section], list[Section], Section]:
    """The exhibits for a hospital's page, those for a second page, and the link to it."""
    kept = {name: section for name, section in exhibits.items() if name in _FOR_A_HOSPITAL}
    moved = {name: section for name, section in exhibits.items() if name not in kept}
    text = "The other figures and tables of the two papers, made from these patients, are here:"
    return kept, in_order(moved), Section("The papers' exhibits", [text], link=page)


def read_sections(path: PathLike) -> list[Section]:
    return [Section(**fields) for fields in json.loads(Path(path).read_bytes())]


def data_section(cohorts: Iterable[Predictions], conditions: Iterable[Predictions]) -> Section:
    """Who is in each pooled table, and who is not."""
    paragraphs = []
    for pooled in cohorts:
        counts = (
            f"{cohort_title(pooled.name)}: {len(pooled)} rows evaluated, {pooled.y.sum()} of them "
            f"positive; {pooled.untested} more fell in no test set."
        )
        paragraphs.append(" ".join([counts, *pooled.notes]))
    if untested := [pooled.untested for pooled in conditions]:
        paragraphs.append(
            f"Synthetic data sets: {len(untested)}. In {sum(map(bool, untested))} of them, up to "
            f"{max(untested)} rows fell in no test set and are left out."
        )
    return Section("The data", paragraphs)


def provenance_section(path: PathLike) -> Section:
    record = json.loads(Path(path).read_bytes())
    config = record["config"]
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    commit = record["commit"] or "unknown"
    run = f"Preset {config['preset']}, {config['engine']} engine, commit {commit}."
    if commits := record.get("archive_commits"):
        run += f" The archived predictions were made at {', '.join(commits)}."
    return Section("Provenance", [run, f"{versions}.", "provenance.json holds the whole config."])
