"""A figure or a table: its files, and its part of a page."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from deferlab.files.writing import write_table
from deferlab.logs import tell
from deferlab.report.look import current_look
from deferlab.report.page import Section
from deferlab.report.typeset import Typeset

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Exhibit(NamedTuple):
    """A figure or a table, with the name of its files, its title and its caption."""

    name: str
    title: str
    caption: str
    content: "Figure | Typeset"
    # A table's values, which also give it a CSV and an HTML file.
    numbers: pd.DataFrame | None = None

    def write(self, folder: Path, footer: str = "") -> Section:
        """Write its files in the folder's `figures` or `tables`."""
        section = Section(self.title, [self.caption])
        if not isinstance(content := self.content, Typeset):
            # A table need not wait for matplotlib.
            from deferlab.report.style import save

            png, pdf = (
                folder / f"figures/{self.name}.{suffix}" for suffix in ("png", "pdf")
            )
            save(content, [png, pdf], footer)
            wanted = current_look().width
            if wanted and (least := round(25.4 * content.get_figwidth())) > wanted:
                tell(
                    f"{self.name} cannot be {wanted:g} mm wide, and keeps about "
                    f"{least} mm."
                )
            return section.with_image(png.read_bytes())
        suffixes = ["md", "tex"]
        if self.numbers is not None:
            write_table(self.numbers, folder / f"tables/{self.name}.csv")
            suffixes.append("html")
        note = f"{content.note} {footer}".strip()
        alone = content._replace(title=content.title or self.title, note=note)
        alone.write(folder / f"tables/{self.name}.{suffix}" for suffix in suffixes)
        return section._replace(table=content.html())
