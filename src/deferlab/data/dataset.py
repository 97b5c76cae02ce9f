"""A data set ready for training, and its file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Integers
from deferlab.files.outcomes import OutcomeDefinition
from deferlab.follow_up.sample import Censoring
from deferlab.rows import short_digest
from deferlab.storage import PathLike, read_parquet, stored_notes, write_parquet

# A subgroup column is stored in the index under this prefix, since it may be a feature
# too.
_SUBGROUP = "by: "


@dataclass(frozen=True)
class Dataset:
    """Features and outcomes, one row per case.

    `features` has float64 columns for numbers and `category` columns of text for the
    rest, with NaN for missing values. Its index holds the IDs: the user's text, or else
    row numbers. `label` counts from 0 into `classes`; of two classes, 1 is the positive
    one.
    """

    name: str
    features: pd.DataFrame
    label: Integers
    tau: float
    classes: tuple[str, ...] = ("negative", "positive")
    groups: Integers | None = None
    # Sentences for the report: the outcome's definition, rows excluded, columns
    # dropped.
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # In a per-class study, the classes that must not be missed.
    critical: tuple[int, ...] = ()
    # Each case's level in the columns that results are reported by.
    subgroups: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    # With a horizon, the share of the cohort that was censored before it, and is not
    # here.
    censored: float | None = None
    # What was left out to make a fair sample, unless the censored were simply dropped.
    censoring: Censoring | None = None
    # The features that the file wrote with a % sign, and that are shares here.
    percentages: tuple[str, ...] = ()
    # A sentence on each feature that no deployed model may go by, unless the user
    # confirms it.
    suspects: tuple[str, ...] = ()
    # How many rows are copies of another patient's.
    n_copies: int = 0
    # What a cohort's outcome of two classes means in its file.
    outcome: OutcomeDefinition | None = None

    def write(self, path: PathLike) -> None:
        """Store it as one Parquet file."""
        table = self.features.assign(label=self.label).rename_axis("id")
        if self.groups is not None:
            table = table.set_index(pd.Index(self.groups, name="group"), append=True)
        for name, levels in self.subgroups.items():
            table = table.set_index(
                pd.Index(levels, name=_SUBGROUP + name), append=True
            )
        metadata = {
            "name": self.name,
            "tau": self.tau,
            "classes": list(self.classes),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
            "critical": list(self.critical),
            "censored": self.censored,
            "censoring": self.censoring and self.censoring.as_record(),
            "percentages": list(self.percentages),
            "suspects": list(self.suspects),
            "n_copies": self.n_copies,
            "outcome": self.outcome and self.outcome.as_record(),
        }
        write_parquet(table, path, metadata)

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Read what `write` stored, in this release or an earlier one."""
        table, stored = read_parquet(path)
        notes, warnings = stored_notes(stored)
        index = {name: table.index.get_level_values(name) for name in table.index.names}
        ids = index.pop("id")
        groups = index.pop("group", None)
        return cls(
            name=stored["name"],
            features=table.drop(columns="label").set_axis(ids),
            label=table["label"].to_numpy(),
            tau=stored["tau"],
            classes=tuple(stored["classes"]),
            groups=None if groups is None else groups.to_numpy(),
            notes=notes,
            warnings=warnings,
            critical=tuple(stored["critical"]),
            subgroups={
                name.removeprefix(_SUBGROUP): levels.to_numpy()
                for name, levels in index.items()
            },
            censored=stored.get("censored"),
            censoring=Censoring.from_record(stored.get("censoring")),
            percentages=tuple(stored.get("percentages", ())),
            suspects=tuple(stored.get("suspects", ())),
            n_copies=stored.get("n_copies", 0),
            outcome=OutcomeDefinition.from_record(stored.get("outcome")),
        )

    def origin_of_pooled(self, training: str) -> dict[str, Any]:
        """Give what a file of its pooled predictions says of their source."""
        return {
            "run": self.run_id(training),
            "censored": self.censored,
            "censoring": self.censoring and self.censoring.as_record(),
            "outcome": self.outcome and self.outcome.as_record(),
        }

    def run_id(self, training: str) -> str:
        """Hash the rows and the settings, which a run's model and pooled predictions
        share.
        """
        rows = pd.util.hash_pandas_object(
            self.features.assign(label=self.label), index=False
        )
        return short_digest(np.sort(rows), training.encode())

    def digest(self) -> str:
        """Hash all that training sees."""
        digest = hashlib.sha256(
            pd.util.hash_pandas_object(self.features, index=False).to_numpy()
        )
        for array in (self.label, self.groups):
            digest.update(b"" if array is None else array.astype("<i8").tobytes())
        return digest.hexdigest()
