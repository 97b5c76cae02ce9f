"""Finding, downloading and checking the files of the image sets and of the backbone."""

import gzip
import hashlib
import zlib
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pooch
from numpy.typing import NDArray

from deferlab import __version__
from deferlab.config.neural import BACKBONES, Download
from deferlab.errors import InputError, UnavailableError

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")


def read_npz(source: Download, folder: Path) -> dict[str, NDArray[Any]]:
    """Read an image set's arrays. A file that fails its checksum is refused."""
    path = find_file(source, folder)
    _check(path, path.read_bytes(), source.sha256)
    with np.load(path) as arrays:
        return dict(arrays)


def read_idx(
    source: Download, folder: Path, shape: tuple[int, ...]
) -> NDArray[np.uint8]:
    """Read an IDX file's items of this shape, and refuse any that fail the checksum.

    The checksum is of the items' bytes, since Debian recompresses the files.
    """
    path = find_file(source, folder)
    try:
        content = gzip.decompress(path.read_bytes())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} is damaged ({error}): delete it or replace it"
        ) from error
    # The header has 4 bytes for the type, 4 for the number of items, and 4 for each of
    # their axes.
    values = content[8 + 4 * len(shape) :]
    _check(path, values, source.sha256)
    return np.frombuffer(values, np.uint8).reshape(-1, *shape)


def read_backbone(folder: Path, name: str = "resnet18") -> dict[str, NDArray[Any]]:
    """Give a backbone's weights. A file that fails its checksum is refused."""
    from safetensors.numpy import load_file

    path = find_backbone(folder, name)
    _check(path, path.read_bytes(), BACKBONES[name].sha256)
    return load_file(path)


def find_backbone(folder: Path, name: str = "resnet18") -> Path:
    """Give the file of a backbone's weights.

    Raises `UnavailableError` if it cannot be had.
    """
    from huggingface_hub import hf_hub_download

    backbone = BACKBONES[name]
    path = folder / backbone.path
    if path.exists():
        return path
    try:
        return Path(
            hf_hub_download(backbone.repository, path.name, revision=backbone.revision)
        )
    except Exception as error:
        # The hub's client has errors of its own, such as a proxy's refusal.
        origin = f"{path.name} of {backbone.repository} on Hugging Face"
        raise _absent(origin, path, error) from error


def find_file(source: Download, folder: Path) -> Path:
    """Give an image set's file. Raises `UnavailableError` if it cannot be had."""
    name = PurePosixPath(urlsplit(source.url).path).name
    for path in (folder / name, DEBIAN_FOLDER / name):
        if path.exists():
            return path
    # Or pooch would advise the user to pass it a checksum.
    pooch.get_logger().setLevel("WARNING")
    # Zenodo refuses the default agent of `requests`.
    download = pooch.HTTPDownloader(
        timeout=60, headers={"User-Agent": f"deferlab/{__version__}"}
    )
    try:
        # The caller checks the contents, as it must for a file that was put there by
        # hand.
        return Path(pooch.retrieve(source.url, None, name, folder, downloader=download))
    except (OSError, ValueError) as error:
        raise _absent(source.url, folder / name, error) from error


def _absent(origin: str, path: Path, error: Exception) -> UnavailableError:
    return UnavailableError(
        f"cannot download {origin} ({type(error).__name__}): "
        f"fetch it elsewhere, and save it as {path.absolute()}"
    )


def _check(path: Path, content: bytes, expected: str) -> None:
    if (found := hashlib.sha256(content).hexdigest()) != expected:
        cause = f"fails its checksum (SHA-256 {found}, not {expected})"
        # The hub's cache holds a link, and would link again to the same damaged file.
        raise InputError(f"{path.resolve()} {cause}: delete it or replace it")
