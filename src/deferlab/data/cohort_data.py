"""All that a model is made from: a cohort's rows for development, and any that
test it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from deferlab.checks import Flags
from deferlab.config.cohort import Cohort
from deferlab.data.cases import (
    Cases,
    development_cases,
    external_cases,
    followed_to_the_horizon,
)
from deferlab.data.cohorts import feature_schema, from_table, read_source
from deferlab.data.dataset import Dataset
from deferlab.data.feature_schema import as_frame, read_features
from deferlab.files.table import Table
from deferlab.follow_up.sample import FollowUpError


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
    # Why the external rows that the entry names can test nothing.
    why_untested: str | None = None

    @classmethod
    def read(cls, entry: Cohort) -> Self:
        """Read the files that an entry names."""
        return cls.of(*read_source(entry))

    @classmethod
    def of(cls, table: Table, entry: Cohort, second: Table | None = None) -> Self:
        """Make it from the cohort's table.

        `second` stands for a file of external rows.
        """
        dataset = from_table(table, entry)
        # A network's external rows test no model: see `shifted_rows`.
        if not entry.external or entry.network:
            return cls(entry, dataset)
        cases = external_cases(table, entry, second)
        # Read as the model will, so that a fault shows before any training.
        schema = feature_schema(dataset, entry)
        features = as_frame(read_features(cases.table, schema).values, schema)
        try:
            cases = followed_to_the_horizon(cases, features, entry)
        except FollowUpError as error:
            return cls(entry, dataset, why_untested=str(error))
        if cases.outcome.censoring and cases.outcome.censoring.bias:
            return cls(
                entry, dataset, why_untested=f"their {cases.outcome.censoring.bias}"
            )
        has_shared_id = np.zeros(len(cases.ids), bool)
        if patient := entry.group or entry.id:
            developed = development_cases(table, entry).table.keys(patient)
            has_shared_id = cases.table.keys(patient).isin(developed).to_numpy()
        return cls(entry, dataset, ExternalRows(cases, has_shared_id))

    @property
    def warnings(self) -> list[str]:
        """What the user should know of these rows before relying on a model of them."""
        found = list(self.dataset.warnings)
        if self.why_untested:
            found.append(
                f"The external rows cannot test the model: {self.why_untested}."
            )
        if self.external and (n_shared := self.external.has_shared_id.sum()):
            found.append(
                f"In {n_shared:,} of the external rows, the "
                f"{self.entry.group or self.entry.id} is also in the development rows. "
                "If those are the same patients, the validation is not external."
            )
        return found
