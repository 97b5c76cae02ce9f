"""The image sets of the neural experiments, each as a training part and a test part."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from deferlab.config.neural import Downloads
from deferlab.errors import InputError
from deferlab.neural.image_files import read_idx, read_npz
from deferlab.neural.images import Images

# Each grade's class in Fashion-MNIST, and its number of images: T-shirt, dress, shirt,
# pullover.
FASHION_GRADES = ((0, 7000), (3, 700), (6, 1700), (2, 600))
GRADES_TEST_SHARE = 0.3


def fashion(sources: Downloads, folder: Path) -> dict[str, Images]:
    """Read Fashion-MNIST."""
    files = {
        "train": (sources.fashion_train_images, sources.fashion_train_labels),
        "test": (sources.fashion_test_images, sources.fashion_test_labels),
    }
    return {
        part: Images(
            read_idx(images, folder, (28, 28)), read_idx(labels, folder, ()), 10
        )
        for part, (images, labels) in files.items()
    }


def kmnist(sources: Downloads, folder: Path) -> dict[str, Images]:
    """Read the test images of KMNIST, without their labels."""
    (pixels,) = read_npz(sources.kmnist, folder).values()
    return {"test": Images(pixels, np.array([], np.uint8), 10)}


def retina(sources: Downloads, folder: Path) -> dict[str, Images]:
    """Read RetinaMNIST, with its top two grades merged. Its validation images train."""
    arrays = read_npz(sources.retina, folder)

    def joined(*splits: str) -> Images:
        pixels = np.concatenate([arrays[f"{split}_images"] for split in splits])
        grade = np.concatenate([arrays[f"{split}_labels"] for split in splits]).ravel()
        return Images(pixels, np.minimum(grade, 3), 4)

    return {"train": joined("train", "val"), "test": joined("test")}


def grades(sources: Downloads, folder: Path) -> dict[str, Images]:
    """Draw four look-alike garments in unequal numbers, with one split for all
    seeds.
    """
    parts = fashion(sources, folder).values()
    pixels = np.concatenate([part.values for part in parts])
    garment = np.concatenate([part.labels for part in parts])
    rng = np.random.default_rng(0)
    grade = np.full(len(garment), -1)
    is_test = np.zeros(len(garment), bool)
    for k, (chosen, count) in enumerate(FASHION_GRADES):
        rows = rng.choice(np.flatnonzero(garment == chosen), count, replace=False)
        grade[rows] = k
        is_test[rows[: round(GRADES_TEST_SHARE * count)]] = True
    masks = {"train": (grade >= 0) & ~is_test, "test": is_test}
    return {part: Images(pixels[mask], grade[mask], 4) for part, mask in masks.items()}


IMAGE_SETS: dict[str, Callable[[Downloads, Path], dict[str, Images]]] = {
    load.__name__: load for load in (fashion, kmnist, retina, grades)
}


def first(images: Images, count: int, part: str) -> Images:
    """Keep the first `count` images, and refuse a count beyond the set's size."""
    if count > len(images.values):
        cause = f"the set has only {len(images.values):,} images"
        raise InputError(f"config key neural.{part}_images: {cause}")
    return Images(images.values[:count], images.labels[:count], images.n_classes)
