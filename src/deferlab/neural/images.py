"""Images or their features, in the form that a network takes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from deferlab.storage import PathLike, atomic_path, check_format_version

FORMAT_VERSION = 1

# The paper divides by this, and not by 255.
PIXEL_SCALE = 126


@dataclass(frozen=True, eq=False)
class Images:
    """Images, as bytes of pixels or as features. A test set may have no labels."""

    values: NDArray[Any]
    labels: NDArray[Any]
    n_classes: int
    # In training, what each class's images count for. If None, all count alike.
    class_weights: NDArray[Any] | None = None

    def balanced(self) -> Self:
        """Give them with weights under which each class counts alike, and which average
        1.
        """
        counts = np.bincount(self.labels, minlength=self.n_classes)
        weights = len(self.labels) / (np.count_nonzero(counts) * counts.clip(min=1))
        return replace(self, class_weights=weights.astype(np.float32))

    @property
    def inputs(self) -> NDArray[Any]:
        """One row for each image."""
        rows = self.values.reshape(len(self.values), -1)
        return rows / np.float32(PIXEL_SCALE) if rows.dtype == np.uint8 else rows

    def write(self, path: PathLike) -> None:
        """Store them as one `.npz` file."""
        with atomic_path(path) as scratch:
            np.savez(
                scratch,
                format_version=FORMAT_VERSION,
                values=self.values,
                labels=self.labels,
                n_classes=self.n_classes,
            )

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Read what `write` stored."""
        with np.load(path) as stored:
            check_format_version(int(stored["format_version"]), path, FORMAT_VERSION)
            return cls(stored["values"], stored["labels"], int(stored["n_classes"]))


def write_array(array: NDArray[Any], path: PathLike) -> None:
    """Write a `.npy` file, which is then either whole or absent."""
    with atomic_path(path) as scratch:
        np.save(scratch, array)
