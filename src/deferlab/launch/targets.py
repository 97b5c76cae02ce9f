"""A figure or a table that the workflow can make. A study's rule file lists its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Target(NamedTuple):
    """One figure or table: what makes it, from what, and where it is shown."""

    # It starts with `fig` or `table`, and is also the name of the rule.
    name: str
    # A `module:function` that returns a Figure, or a table's numbers and its `Typeset`.
    maker: str
    # The function gets these files of the `metrics` folder as one table, and then the
    # options.
    sources: Sequence[str]
    # Within the folder `workflow`. On the page `beyond`, targets with one caption share
    # a section.
    caption: str
    # Where it is shown: `report`, `beyond`, or both.
    pages: Sequence[str] = ("report",)
    options: Mapping[str, Any] = {}
    # `grid` and `cohorts` put it under the targets `synthetic` and `cohorts`.
    about: str = "beyond"
    # The sample size, for the captions of the grid's figures.
    n: int | None = None
    # How it names the data sets that it shows.
    titles: Mapping[str, str] = {}
    # In place of the run's footer, where the run's predictions are not the source.
    footer: str | None = None
    # A sentence about this run, which the template of its caption may use.
    note: str = ""

    @property
    def is_figure(self) -> bool:
        """Whether it is a figure, and not a table."""
        return self.name.startswith("fig")

    @property
    def label(self) -> str:
        """Its name as a reader sees it, such as `Figure 3`."""
        spelt_out = self.name.replace("fig", "Figure ").replace("table", "Table ")
        return spelt_out.replace("_n", ", N = ")

    def explanation(self, workflow: Path) -> str:
        """Give its label and its caption's title, for the list of targets."""
        title = (workflow / self.caption).read_text(encoding="utf-8").partition("\n")[0]
        # The rest of a title may be a template.
        return f"{self.label}. {title.partition('{')[0].strip()}"

    @property
    def files(self) -> list[str]:
        """Within the results folder. The first is the one that the reports show."""
        if self.is_figure:
            return [f"figures/{self.name}.{suffix}" for suffix in ("png", "pdf")]
        return [
            f"tables/{self.name}.{suffix}" for suffix in ("html", "csv", "tex", "md")
        ]

    @property
    def described(self) -> dict[str, Any]:
        """What a page, and the template of its caption, may know of it."""
        keys = ("name", "label", "options", "n", "sources", "note")
        return {key: getattr(self, key) for key in keys}
