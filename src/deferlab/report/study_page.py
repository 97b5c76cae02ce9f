"""The workflow's report, assembled from the figures and tables on disk."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from deferlab.predictions import Predictions
from deferlab.report.page import Section
from deferlab.selective.bootstrap import too_few_groups
from deferlab.storage import PathLike


def data_section(cohorts: Iterable[Predictions], conditions: Iterable[Predictions]) -> Section:
    """Who is in each pooled table, and who is not."""
    paragraphs, warnings = [], []
    for pooled in cohorts:
        counts = (
            f"{pooled.name}: {len(pooled)} rows evaluated, {pooled.y.sum()} of them positive; "
            f"{pooled.untested} more fell in no test set."
        )
        paragraphs.append(" ".join([counts, *pooled.notes]))
        found = [*pooled.warnings, *too_few_groups(pooled.groups)]
        warnings += [f"{pooled.name}: {warning}" for warning in found]
    if untested := [pooled.untested for pooled in conditions]:
        paragraphs.append(
            f"Synthetic conditions: {len(untested)}. In {sum(map(bool, untested))} of them, up to "
            f"{max(untested)} rows fell in no test set and are left out."
        )
    return Section("The data", paragraphs, warnings=warnings)


def item_section(
    label: str, caption: PathLike, params: Mapping[str, Any], path: PathLike
) -> Section:
    """A figure's PNG or a table's HTML, under a caption whose first paragraph is its title."""
    template = Template(Path(caption).read_text(encoding="utf-8"), undefined=StrictUndefined)
    # The captions also serve `snakemake --report`, which gives them this shape.
    title, *paragraphs = template.render(snakemake={"params": params}).split("\n\n")
    section, content = Section(f"{label}. {title}", paragraphs), Path(path).read_bytes()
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
