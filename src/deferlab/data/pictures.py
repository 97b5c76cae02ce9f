"""A cohort's image files: finding them, and reading each as a viewer shows it."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image, ImageOps

from deferlab.config.cohort import ImageFiles
from deferlab.digests import file_digest
from deferlab.errors import InputError, listing, one_line
from deferlab.files.table import Table

MAX_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")


def find_pictures(table: Table, images: ImageFiles) -> tuple[pd.DataFrame, list[str]]:
    """Each row's `path` and the `digest` of its file, and a warning if some are copies."""
    names = table.required(images.column)
    paths = [Path(images.folder, name.replace("\\", "/")).expanduser() for name in names]
    if absent := [(row, p) for row, p in zip(names.index, paths, strict=True) if not p.is_file()]:
        row, path = absent[0]
        cause = f"there is no image {path} ({len(absent):,} of {len(paths):,} are missing)"
        raise table.error(row, images.column, cause)
    found = pd.DataFrame({"path": map(str, paths), "digest": map(file_digest, paths)}, names.index)
    if (copies := found[found["digest"].duplicated(keep=False)].sort_values("digest")).empty:
        return found, []
    return found, [
        f"{len(copies):,} rows share an image with another: {listing(names[copies.index], 4)}. A "
        "model may be tested on an image that it trained on, so remove the copies."
    ]


def read_picture(path: str, side: int) -> NDArray[np.uint8]:
    """Upright, on white, in 8-bit colour, and stretched to a square."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as file:
            if file.width * file.height > MAX_PIXELS or file.mode == "F":
                raise ValueError(f"it has {file.width} x {file.height} pixels of mode {file.mode}")
            image = ImageOps.exif_transpose(file)
    except Exception as error:
        # Each format's decoder has errors of its own.
        raise InputError(
            f"{path} must be a whole {', '.join(_FORMATS)} image, of at most {MAX_PIXELS:,} pixels "
            f"that are whole numbers ({one_line(error)})"
        ) from error
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    shown = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(shown.convert("RGB").resize((side, side), Image.Resampling.BICUBIC))
