"""The report of the studies beyond the first paper."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from deferlab.report.page import Section, write_page
from deferlab.report.study_page import exhibit_section
from deferlab.storage import PathLike

_TERMS = (
    "A patient is cleared, flagged or reviewed. The missed share is the share of all positives who "
    "are cleared, and the false-alarm share is that of all negatives who are flagged. The cost is "
    "(missed / τ + false alarms / (1 - τ)) per patient, which is the sum of the two shares when τ "
    "is the prevalence. A reviewer is taken to be right.",
    "Each figure is followed by the table of the same number.",
)


def write_beyond_page(
    studies: Iterable[tuple[Mapping[str, Any], PathLike, PathLike, PathLike]],
    left_out: Sequence[str],
    origin: str,
    path: PathLike,
) -> None:
    """Each study is its figure's fields, and the files of its caption, its figure and its table."""
    sections = [Section("How to read this", _TERMS, warnings=left_out)]
    for exhibit, caption, figure, table in studies:
        section = exhibit_section(exhibit, caption, figure)
        sections.append(section._replace(table=Path(table).read_text(encoding="utf-8"), part=""))
    banner = origin and f"Unless a figure's footer says otherwise: {origin}"
    write_page("Beyond the first paper", sections, path, banner)
