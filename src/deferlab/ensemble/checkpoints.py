"""Finished members, kept so that nothing is trained twice.

Snakemake deletes a job's outputs when the job starts or fails. So a finished member is
written as a checkpoint, and the output is a hard link to it. A checkpoint is used only
if it is whole and its fingerprint matches.
"""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from deferlab.storage import PathLike, atomic_path, read_arrow

logger = logging.getLogger(__name__)


class Member(NamedTuple):
    """One model, on one split of one data set."""

    dataset: str
    model: str
    split: int

    @classmethod
    def at(cls, path: PathLike) -> Self:
        """Name the member whose output or checkpoint this is."""
        *_, dataset, model, _ = Path(path).parts
        return cls(dataset, model, int(Path(path).stem))

    def output(self, results: PathLike) -> Path:
        """Give its file in a folder of results."""
        return Path(
            results, "members", self.dataset, self.model, f"{self.split:02}.parquet"
        )

    def checkpoint(self, results: PathLike) -> Path:
        """Give its checkpoint in a folder of results."""
        return Path(
            results, "checkpoints", self.dataset, self.model, f"{self.split:02}.parquet"
        )


def is_current(path: Path, fingerprint: str) -> bool:
    """Say whether a checkpoint is whole, and was made from the same data, settings and
    code.
    """
    if not path.exists():
        return False
    try:
        return read_arrow(path)[1]["fingerprint"] == fingerprint
    except Exception as error:
        # Damage can surface as any of a Parquet reader's errors.
        logger.warning("%s is damaged and will not be used: %r", path, error)
        return False


def now_in(folder: Path) -> float:
    """Give the time by the file system's clock, on which a cluster's nodes all
    agree.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as file:
        return os.fstat(file.fileno()).st_mtime


def was_trained_since(path: Path, moment: float) -> bool:
    """Say whether a checkpoint was trained at or after a moment that `now_in` gave."""
    # The file's own date is not enough: Snakemake renews it with that of the linked
    # output.
    if not path.exists() or path.stat().st_mtime < moment:
        return False
    return read_arrow(path)[1].get("trained_at", 0) >= moment


def discard(path: Path) -> None:
    """Replace a checkpoint with a mark, which stays until the member has been trained
    again.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    mark_of(path).touch()
    path.unlink(missing_ok=True)


def mark_of(path: Path) -> Path:
    """Give the file that says that this checkpoint was discarded."""
    return path.with_suffix(".discarded")


def discarded(results: PathLike) -> list[Member]:
    """List the members that a force discarded, and that have yet to be trained
    again.
    """
    return list(map(Member.at, Path(results).glob("checkpoints/*/*/*.discarded")))


def borrow(path: Path, fingerprint: str, lenders: Iterable[Path]) -> bool:
    """Copy the newest matching checkpoint from other folders. A mark forbids that."""
    if mark_of(path).exists():
        return False
    matching = [each for each in lenders if is_current(each, fingerprint)]
    if not matching:
        return False
    with atomic_path(path) as scratch:
        shutil.copy(max(matching, key=lambda each: each.stat().st_mtime), scratch)
    return True
