"""A cohort's image files: finding each row's, and refusing those that would leak."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Integers
from deferlab.config.cohort import ImageFiles
from deferlab.data.pictures import check_picture
from deferlab.digests import file_digest
from deferlab.errors import InputError, listing
from deferlab.files.table import Table

_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".dcm")


def find_pictures(table: Table, images: ImageFiles) -> pd.DataFrame:
    """Give each row's `path`, and the `digest` of its file.

    A name may lack its extension.
    """
    names = table.required(images.column)
    named = [
        Path(images.folder, name.replace("\\", "/")).expanduser() for name in names
    ]
    in_folder = cache(_images_by_stem)
    fitting = [
        [p] if p.is_file() else in_folder(p.parent).get(p.name, []) for p in named
    ]
    n_absent = sum(not files for files in fitting)
    for row, path, files in zip(names.index, named, fitting, strict=True):
        if not files:
            cause = (
                f"there is no image {path} ({n_absent:,} of {len(named):,} are missing)"
            )
            raise table.error(row, images.column, cause)
        if len(files) > 1:
            cause = (
                f"{listing(file.name for file in files)} all fit; write the extension "
                "too"
            )
            raise table.error(row, images.column, cause)
        check_picture(files[0])
    paths = [files[0] for files in fitting]
    return pd.DataFrame(
        {"path": map(str, paths), "digest": map(file_digest, paths)}, names.index
    )


def _images_by_stem(folder: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in sorted(folder.glob("*")):
        if path.suffix.lower() in _SUFFIXES:
            found[path.stem].append(path)
    return found


def refuse_identical(
    paths: Sequence[str], content: ArrayLike, groups: Integers | None
) -> None:
    """Refuse an image that several patients share.

    Equal images have an equal `content`.
    """
    patient = checks.groups(groups, len(paths))
    rows = pd.DataFrame({"path": paths, "content": content, "patient": patient})
    shared = rows[rows.groupby("content")["patient"].transform("nunique") > 1]
    if shared.empty:
        return
    names = [
        Path(path).name for path in shared.sort_values("content", kind="stable")["path"]
    ]
    raise InputError(
        f"{len(shared):,} rows share an image with another: {listing(names, 4)}. A "
        "model would be tested on an image that it trained on, so remove the copies, "
        "or name the column that joins a patient's rows as `group`"
    )
