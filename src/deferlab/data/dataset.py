"""A data set ready for training, and its file."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.storage import PathLike, read_parquet, write_parquet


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
    # In a per-class study, the classes that must not be missed.
    critical: tuple[int, ...] = ()

    def write(self, path: PathLike) -> None:
        table = self.features.assign(label=self.label).rename_axis("id")
        if self.groups is not None:
            table = table.set_index(pd.Index(self.groups, name="group"), append=True)
        table.attrs = self.description()
        write_parquet(table, path)

    @classmethod
    def read(cls, path: PathLike) -> Self:
        table = read_parquet(path)
        stored, table.attrs = table.attrs, {}
        grouped = table.index.nlevels > 1
        return cls(
            name=stored["name"],
            features=(table.droplevel("group") if grouped else table).drop(columns="label"),
            label=table["label"].to_numpy(),
            tau=stored["tau"],
            classes=tuple(stored["classes"]),
            groups=table.index.get_level_values("group").to_numpy() if grouped else None,
            notes=tuple(stored["notes"]),
            critical=tuple(stored["critical"]),
        )

    def digest(self) -> str:
        """A hash of all that training sees."""
        digest = hashlib.sha256(pd.util.hash_pandas_object(self.features, index=False).to_numpy())
        for array in (self.label, self.groups):
            digest.update(b"" if array is None else array.astype("<i8").tobytes())
        return digest.hexdigest()

    def description(self) -> dict[str, Any]:
        """What travels with the data set's files, in their `attrs`."""
        return {
            "name": self.name,
            "tau": self.tau,
            "classes": list(self.classes),
            "notes": list(self.notes),
            "critical": list(self.critical),
        }
