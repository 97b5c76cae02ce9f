"""One self-contained HTML page."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from deferlab.storage import PathLike, write_text


class Section(NamedTuple):
    """Text is escaped; `table` is HTML that `Typeset` has escaped already."""

    title: str
    paragraphs: Sequence[str] = ()
    table: str = ""
    image: str = ""
    warnings: Sequence[str] = ()
    # A list that follows the table.
    points: Sequence[str] = ()
    # The heading that it shares with its neighbours, in the page and in its contents.
    part: str = ""
    # A verdict that stands above the paragraphs, and whether it is `good`, `bad` or `open`.
    lead: str = ""
    tone: str = ""
    # Another page in the same folder.
    link: str = ""

    def with_image(self, png: bytes) -> Self:
        return self._replace(image=base64.b64encode(png).decode())


Sections = list[Section]


def read_sections(path: PathLike) -> list[Section]:
    """Read the sections that another job stored as JSON."""
    return [Section(**fields) for fields in json.loads(Path(path).read_bytes())]


def write_page(title: str, sections: Sequence[Section], path: PathLike, banner: str = "") -> None:
    """A long page has its contents after the first section, which should say what was found."""
    loader, strict = PackageLoader("deferlab.report"), StrictUndefined
    environment = Environment(loader=loader, autoescape=True, undefined=strict, trim_blocks=True)
    template = environment.get_template("page.html")
    write_text(template.render(title=title, sections=sections, banner=banner), path)
