"""Reading an image as a viewer shows it."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION

from deferlab.errors import InputError, one_line
from deferlab.storage import PathLike

MAX_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
_DICOM_MARK = slice(128, 132)
_WHITE_IS_ZERO = 0
# The share of an image's pixels, at either end, that may be dead or hot.
_STRAY_SHARE = 0.001
_FEWEST_LEVELS = 64


class Span(NamedTuple):
    """The values of a deep image, which has over 8 bits, that are shown as black and as
    white.
    """

    low: int
    high: int


def check_picture(path: PathLike) -> None:
    """Refuse a file whose header shows that it is not one image that we can read."""
    with _opened(path):
        pass


def is_deep(path: PathLike) -> bool:
    """Say whether an image has over 8 bits of grey, so that its brightness depends on a
    `Span`.
    """
    with _opened(path) as file:
        return file.mode.startswith("I")


def span_of(paths: Iterable[PathLike]) -> Span:
    """Find one range for some deep images, so that their brightness stays
    comparable.
    """
    shares = [0, _STRAY_SHARE, 1 - _STRAY_SHARE, 1]
    ends = np.array(
        [np.quantile(_deep_values(path), shares, method="nearest") for path in paths]
    )
    lowest, usual_low = ends[:, :2].min(axis=0).tolist()
    usual_high, highest = ends[:, 2:].max(axis=0).tolist()
    # A few stray pixels would otherwise leave the rest of every image with a handful of
    # greys.
    if 0 < 4 * (usual_high - usual_low) < highest - lowest:
        lowest = usual_low
        highest = usual_high
    # Zero stays black, unless the values lie far above it.
    low = 0 if 0 <= lowest <= highest / 8 else lowest
    return Span(low, max(highest, low + 1))


def read_picture(
    path: PathLike, side: int, span: Span | None = None
) -> NDArray[np.uint8]:
    """Give an image upright, on white, in 8-bit colour, and stretched to a square.

    A deep image is scaled by `span`, or else by its own range.
    """
    if is_deep(path):
        low, high = span or span_of([path])
        greys = (_deep_values(path) - low) * (255 / (high - low))
        image = Image.fromarray(greys.round().clip(0, 255).astype(np.uint8))
    else:
        with _opened(path) as file:
            has_lost_bits = (
                any(";16" in str(tile.args) for tile in file.tile)
                and file.format != "BMP"
            )
            image = ImageOps.exif_transpose(file)
        if has_lost_bits and np.asarray(image.convert("RGB")).max() < _FEWEST_LEVELS:
            raise InputError(
                f"{path} has 16 bits of colour and uses few of them, so it would be "
                "read as nearly black: save it with 8 bits of colour, or as 16-bit grey"
            )
    shown = Image.alpha_composite(
        Image.new("RGBA", image.size, "white"), image.convert("RGBA")
    )
    return np.asarray(
        shown.convert("RGB").resize((side, side), Image.Resampling.BICUBIC)
    )


def _deep_values(path: PathLike) -> NDArray[np.int64]:
    """Give a deep image upright, with its brightest pixels highest."""
    with _opened(path) as file:
        tags = dict(getattr(file, "tag_v2", {}))
        values = np.asarray(ImageOps.exif_transpose(file), np.int64)
    # Pillow honours this tag only up to 8 bits.
    if tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO:
        return 2 ** tags[BITSPERSAMPLE][0] - 1 - values
    return values


@contextmanager
def _opened(path: PathLike) -> Iterator[Any]:
    with Path(path).open("rb") as raw:
        if raw.read(_DICOM_MARK.stop)[_DICOM_MARK] == b"DICM":
            raise InputError(
                f"{path} is a DICOM file: export it as a 16-bit PNG or TIFF"
            )
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=_FORMATS) as file,
        ):
            if file.width * file.height > MAX_PIXELS or file.mode == "F":
                raise ValueError(
                    f"it has {file.width} x {file.height} pixels of mode {file.mode}"
                )
            if _is_stack(file):
                raise InputError(
                    f"{path} is a stack of several frames, and a row takes one image: "
                    "save the frame that you mean or give each its own row, with the "
                    "patient as `group`"
                )
            yield file
    except InputError:
        raise
    except Exception as error:
        # Each format's decoder has errors of its own.
        raise InputError(
            f"{path} must be a whole {', '.join(_FORMATS)} image, of at most "
            f"{MAX_PIXELS:,} pixels that are whole numbers ({one_line(error)})"
        ) from error


def _is_stack(file: Any) -> bool:
    """Say whether a further frame is neither a thumbnail nor, in a phone's JPEG, a
    second view.
    """
    if file.format == "MPO" or getattr(file, "n_frames", 1) == 1:
        return False
    first, *others = (
        frame.width * frame.height for frame in ImageSequence.Iterator(file)
    )
    file.seek(0)
    return max(others) > first / 3
