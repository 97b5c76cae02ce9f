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
from deferlab.config.neural import Source
from deferlab.errors import InputError

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
BACKBONE = "timm/resnet18.a1_in1k"
BACKBONE_REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
BACKBONE_SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"


def read_npz(source: Source, folder: Path) -> dict[str, NDArray[Any]]:
    path = _find(source, folder)
    _check(path, path.read_bytes(), source.sha256)
    with np.load(path) as arrays:
        return dict(arrays)


def read_idx(source: Source, folder: Path, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Items of this shape. The checksum is of their bytes, since Debian recompresses the files."""
    path = _find(source, folder)
    try:
        content = gzip.decompress(path.read_bytes())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged ({error}): delete it or replace it") from error
    # The header has 4 bytes for the type, 4 for the number of items, and 4 for each of their axes.
    values = content[8 + 4 * len(shape) :]
    _check(path, values, source.sha256)
    return np.frombuffer(values, np.uint8).reshape(-1, *shape)


def read_backbone(folder: Path) -> dict[str, NDArray[Any]]:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    path = folder / "model.safetensors"
    if not path.exists():
        try:
            path = Path(hf_hub_download(BACKBONE, path.name, revision=BACKBONE_REVISION))
        except Exception as error:
            # The hub's client has errors of its own, such as a proxy's refusal.
            raise _absent(f"{path.name} of {BACKBONE} on Hugging Face", path, error) from error
    _check(path, path.read_bytes(), BACKBONE_SHA256)
    return load_file(path)


def _find(source: Source, folder: Path) -> Path:
    name = PurePosixPath(urlsplit(source.url).path).name
    for path in (folder / name, DEBIAN_FOLDER / name):
        if path.exists():
            return path
    # Or pooch would advise the user to pass it a checksum.
    pooch.get_logger().setLevel("WARNING")
    # Zenodo refuses the default agent of `requests`.
    download = pooch.HTTPDownloader(timeout=60, headers={"User-Agent": f"deferlab/{__version__}"})
    try:
        # The caller checks the contents, as it must for a file that was put there by hand.
        return Path(pooch.retrieve(source.url, None, name, folder, downloader=download))
    except (OSError, ValueError) as error:
        raise _absent(source.url, folder / name, error) from error


def _absent(origin: str, path: Path, error: Exception) -> InputError:
    return InputError(
        f"cannot download {origin} ({type(error).__name__}): "
        f"fetch it elsewhere, and save it as {path.absolute()}"
    )


def _check(path: Path, content: bytes, expected: str) -> None:
    if (found := hashlib.sha256(content).hexdigest()) != expected:
        cause = f"fails its checksum (SHA-256 {found}, not {expected})"
        # The hub's cache holds a link, and would link again to the same damaged file.
        raise InputError(f"{path.resolve()} {cause}: delete it or replace it")
