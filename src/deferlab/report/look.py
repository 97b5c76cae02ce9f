"""How this process draws its figures and tables, and what each says of its making."""

from dataclasses import dataclass, field
from typing import Any

from deferlab import __version__
from deferlab.provenance import commit


@dataclass
class Look:
    # In millimetres. If None, each figure has its own.
    width: float | None = None
    footer: bool = True
    # The cohorts that are shown under another name than their own.
    titles: dict[str, str] = field(default_factory=dict)
    # A digest of the run's config.
    settings: str | None = None

    def use(self, exhibits: dict[str, Any], settings: str) -> None:
        """`exhibits` is the config key of that name, with any `titles`."""
        self.titles = exhibits.get("titles", {})
        self.width, self.footer, self.settings = exhibits["width"], exhibits["footer"], settings

    @property
    def stamp(self) -> str:
        settings = f", settings {self.settings}" if self.settings else ""
        return f"deferlab {__version__}, commit {commit() or 'unknown'}{settings}"


# A job sets it once, which spares every function that draws an argument.
LOOK = Look()
