"""One self-contained HTML page."""

import base64
import json
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from deferlab.storage import PathLike, write_text


class Tone(StrEnum):
    """What a verdict means for the reader. Each is a class in the page's style."""

    NONE = ""
    GOOD = "good"
    BAD = "bad"
    OPEN = "open"


class Section(NamedTuple):
    """A part of a page. Its text is escaped, but `table` is HTML from `Typeset`."""

    title: str
    paragraphs: Sequence[str] = ()
    table: str = ""
    image: str = ""
    warnings: Sequence[str] = ()
    # A list that follows the table.
    points: Sequence[str] = ()
    # The heading that it shares with its neighbours, in the page and in its contents.
    part: str = ""
    # A verdict that stands above the paragraphs.
    lead: str = ""
    tone: Tone = Tone.NONE
    # Other pages: each link's text, and its address or its path from this page.
    links: Mapping[str, str] = {}
    # Whether it stands beside its neighbour, where the page is wide enough.
    is_half_wide: bool = False

    def with_image(self, png: bytes) -> Self:
        """Give a copy that shows this picture."""
        return self._replace(image=base64.b64encode(png).decode())


Sections = list[Section]


def read_sections(path: PathLike) -> list[Section]:
    """Read the sections that another job stored as JSON."""
    return [Section(**fields) for fields in json.loads(Path(path).read_bytes())]


class Page(NamedTuple):
    """A page's content. A long one has its contents after so many sections."""

    title: str
    sections: Sequence[Section]
    banner: str = ""
    has_contents: bool = True
    contents_after: int = 1

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Read a page that another job stored as JSON."""
        stored = json.loads(Path(path).read_bytes())
        return cls(
            **stored | {"sections": [Section(**each) for each in stored["sections"]]}
        )

    def as_record(self) -> dict[str, Any]:
        """Give it as plain values, for another job to read."""
        return self._asdict() | {
            "sections": [section._asdict() for section in self.sections]
        }

    def write(self, path: PathLike) -> None:
        """Write it as one file, which needs no network."""
        environment = Environment(
            loader=PackageLoader("deferlab.report"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
        )
        write_text(environment.get_template("page.html").render(self._asdict()), path)


def write_page(
    title: str, sections: Sequence[Section], path: PathLike, banner: str = ""
) -> None:
    """Write a page, whose first section should say what was found."""
    Page(title, sections, banner).write(path)


def is_our_page(path: Path) -> bool:
    """Say whether deferlab wrote this file, which it may then replace."""
    return b"<footer>Made by deferlab" in path.read_bytes()
