"""The workflow's figures and tables as sections, and the page that the smaller studies
share.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from deferlab.report.page import Section, write_page
from deferlab.storage import PathLike

_TERMS = (
    "A patient is cleared, flagged or reviewed. The missed share is the share of all "
    "positives who are cleared, and the false-alarm share is that of all negatives who "
    "are flagged. The cost is (missed / τ + false alarms / (1 - τ)) per patient, which "
    "is the sum of the two shares when τ is the prevalence. A reviewer is taken to be "
    "right.",
    "Each figure is followed by the table of the same number.",
)


def exhibit_section(
    exhibit: Mapping[str, Any], caption: PathLike, path: PathLike
) -> Section:
    """Put a figure or a table under its caption, whose first paragraph is its title."""
    template = Template(
        Path(caption).read_text(encoding="utf-8"), undefined=StrictUndefined
    )
    # The captions also serve `snakemake --report`, which gives them this shape.
    title, *paragraphs = template.render(snakemake={"params": exhibit}).split("\n\n")
    # The grid's figures come in pairs, which differ only in their sample size.
    size = (
        f" (N = {exhibit['n']})"
        if exhibit["n"] and "N = " not in exhibit["label"]
        else ""
    )
    is_figure = Path(path).suffix == ".png"
    if is_figure and exhibit["sources"]:
        files = ", ".join(f"metrics/{source}" for source in exhibit["sources"])
        paragraphs.append(f"Its numbers are in {files}.")
    section = Section(f"{exhibit['label']}. {title}{size}", paragraphs)
    content = Path(path).read_bytes()
    return (
        section.with_image(content)
        if is_figure
        else section._replace(table=content.decode())
    )


def write_beyond_page(
    exhibits: Iterable[tuple[Mapping[str, Any], PathLike, PathLike]],
    left_out: Sequence[str],
    origin: str,
    path: PathLike,
) -> None:
    """Write the page of the further studies, with one section for each caption.

    Each exhibit is given as its fields, its caption and its file.
    """
    by_caption: dict[PathLike, Section] = {}
    for exhibit, caption, file in exhibits:
        own = exhibit_section(exhibit, caption, file)
        first = by_caption.get(caption, own._replace(table=""))
        image = first.image or own.image
        table = first.table + own.table
        by_caption[caption] = first._replace(image=image, table=table)
    sections = [
        Section("How to read this", _TERMS, warnings=left_out),
        *by_caption.values(),
    ]
    banner = origin and f"Unless a figure's footer says otherwise: {origin}"
    write_page("Beyond Endrizzi et al.", sections, path=path, banner=banner)
