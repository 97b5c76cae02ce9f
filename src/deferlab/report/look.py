"""How figures and tables are drawn, and what each says of its making."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from deferlab import __version__
from deferlab.provenance import commit


@dataclass(frozen=True, kw_only=True)
class Look:
    """The config's key `exhibits`, and what else of a run shows in its figures."""

    # In millimetres. If None, each figure has its own.
    width: float | None = None
    footer: bool = True
    # The cohorts that are shown under another name than their own.
    titles: Mapping[str, str] = field(default_factory=dict)
    # A digest of the run's config.
    settings: str | None = None

    @property
    def made_by(self) -> str:
        """The version, the commit and the settings, for a file's metadata."""
        settings = f", settings {self.settings}" if self.settings else ""
        return f"deferlab {__version__}, commit {commit() or 'unknown'}{settings}"

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Draw everything in the block this way, as matplotlib's `rc_context` does."""
        token = _APPLIED.set(self)
        try:
            yield
        finally:
            _APPLIED.reset(token)


_APPLIED: ContextVar[Look | None] = ContextVar("look", default=None)


def current_look() -> Look:
    """Give the look that is applied here, or else the default one."""
    return _APPLIED.get() or Look()
