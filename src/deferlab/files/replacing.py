"""Keeping a user's file that a command is about to replace."""

import io
import shutil
import zipfile
from pathlib import Path

from deferlab.rows import short_digest
from deferlab.storage import atomic_path


def keep_if_different(path: Path, content: bytes, *, suffix: str) -> Path | None:
    """Copy the file at `path` aside, unless it is absent or has this content.

    Give the copy.

    The copy's name has a digest of the file, and ends in `suffix`.
    """
    if not path.exists() or _parts(earlier := path.read_bytes()) == _parts(content):
        return None
    kept = path.with_name(
        f"{path.name.removesuffix(suffix)}.{short_digest(earlier)[:6]}{suffix}"
    )
    with atomic_path(kept) as scratch:
        shutil.copy2(path, scratch)
    return kept


def _parts(content: bytes) -> list[bytes]:
    """Give what a file holds, without the time of saving that a workbook records."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as parts:
            return [
                parts.read(name)
                for name in parts.namelist()
                if name != "docProps/core.xml"
            ]
    except zipfile.BadZipFile:
        return [content]
