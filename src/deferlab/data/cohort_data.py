"""All that a model is made from: a cohort's rows for development, and any that test it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from deferlab.checks import Flags
from deferlab.config.cohort import Cohort
from deferlab.data.cases import Cases, development_cases, external_cases
from deferlab.data.cohorts import feature_schema, from_table, read_source
from deferlab.data.dataset import Dataset
from deferlab.data.feature_schema import read_features
from deferlab.files.table import Table


@dataclass(frozen=True)
class ExternalRows:
    """The rows that no training sees."""

    cases: Cases
    # Whose ID is also among the development rows.
    has_shared_id: Flags


@dataclass(frozen=True)
class CohortData:
    """A cohort, read whole."""

    entry: Cohort
    dataset: Dataset
    external: ExternalRows | None = None

    @classmethod
    def read(cls, entry: Cohort) -> Self:
        """Read the files that an entry names."""
        return cls.of(*read_source(entry))

    @classmethod
    def of(cls, table: Table, entry: Cohort, second: Table | None = None) -> Self:
        """Make it from the cohort's table. `second` stands for a file of external rows."""
        dataset = from_table(table, entry)
        if not entry.external:
            return cls(entry, dataset)
        cases = external_cases(table, entry, second)
        # Read as the model will, so that a fault shows before any training.
        read_features(cases.table, feature_schema(dataset, entry))
        has_shared_id = np.zeros(len(cases.ids), bool)
        if patient := entry.group or entry.id:
            developed = development_cases(table, entry).table.keys(patient)
            has_shared_id = cases.table.keys(patient).isin(developed).to_numpy()
        return cls(entry, dataset, ExternalRows(cases, has_shared_id))

    @property
    def warnings(self) -> list[str]:
        """What the user should know of these rows before relying on a model of them."""
        found = list(self.dataset.warnings)
        if self.external and (n_shared := self.external.has_shared_id.sum()):
            found.append(
                f"In {n_shared:,} of the external rows, the {self.entry.group or self.entry.id} is "
                "also in the development rows. If those are the same patients, the validation is "
                "not external."
            )
        return found
