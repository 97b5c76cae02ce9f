"""A data set ready for training, and its file."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.storage import PathLike, join_notes, read_parquet, split_notes, write_parquet


@dataclass(frozen=True)
class Dataset:
    """Features and outcomes, one row per case.

    `features` has float64 columns for numbers and `category` columns of text for the rest, with
    NaN for missing values. Its index holds the IDs: the user's text, or else row numbers.
    `label` counts from 0 into `classes`; of two classes, 1 is the positive one.
    """

    name: str
    features: pd.DataFrame
    label: NDArray[np.int64]
    tau: float
    classes: tuple[str, ...] = ("negative", "positive")
    groups: NDArray[np.int64] | None = None
    # Sentences for the report: the outcome's definition, rows excluded, columns dropped.
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # In a per-class study, the classes that must not be missed.
    critical: tuple[int, ...] = ()

    def write(self, path: PathLike) -> None:
        table = self.features.assign(label=self.label).rename_axis("id")
        if self.groups is not None:
            table = table.set_index(pd.Index(self.groups, name="group"), append=True)
        metadata = {
            "name": self.name,
            "tau": self.tau,
            "classes": list(self.classes),
            "notes": join_notes(self.notes, self.warnings),
            "critical": list(self.critical),
        }
        write_parquet(table, path, metadata)

    @classmethod
    def read(cls, path: PathLike) -> Self:
        table, stored = read_parquet(path)
        notes, warnings = split_notes(stored["notes"])
        grouped = table.index.nlevels > 1
        return cls(
            name=stored["name"],
            features=(table.droplevel("group") if grouped else table).drop(columns="label"),
            label=table["label"].to_numpy(),
            tau=stored["tau"],
            classes=tuple(stored["classes"]),
            groups=table.index.get_level_values("group").to_numpy() if grouped else None,
            notes=notes,
            warnings=warnings,
            critical=tuple(stored["critical"]),
        )

    def digest(self) -> str:
        """A hash of all that training sees."""
        digest = hashlib.sha256(pd.util.hash_pandas_object(self.features, index=False).to_numpy())
        for array in (self.label, self.groups):
            digest.update(b"" if array is None else array.astype("<i8").tobytes())
        return digest.hexdigest()
