"""A network's external rows, which show whether it finds them unfamiliar.

They need no outcome.
"""

from dataclasses import dataclass

import pandas as pd

from deferlab.config.cohort import Cohort
from deferlab.data.cases import development_cases, external_table
from deferlab.data.cohorts import feature_schema, read_source
from deferlab.data.dataset import Dataset
from deferlab.data.feature_schema import describe_blanks, describe_unseen, read_features
from deferlab.data.picture_files import find_pictures
from deferlab.errors import InputError
from deferlab.files.table import Table


@dataclass(frozen=True, kw_only=True)
class ShiftedRows:
    """The external rows' features, and what a reader of their scores should know."""

    # Coded as for training. For images, they are each file's `path` and `digest`.
    features: pd.DataFrame
    warnings: list[str]


def read_shifted(entry: Cohort, dataset: Dataset) -> ShiftedRows:
    """Read a cohort's external rows as `dataset`, its development rows, was read.

    Rows whose patients or images are also among the development rows are refused.
    """
    table, entry = read_source(entry)
    if entry.images:
        external = external_table(table, entry, [entry.images.column])
        features = find_pictures(external, entry.images)
        _refuse_shared_images(external, features, dataset)
        warnings = []
    else:
        schema = feature_schema(dataset, entry)
        external = external_table(table, entry, [feature.name for feature in schema])
        values = read_features(external, schema).values
        features = pd.DataFrame(values, columns=dataset.features.columns)
        found = describe_blanks(values, schema) + describe_unseen(
            external, values, schema
        )
        warnings = [f"In the external rows: {sentence}" for sentence in found]
    warnings += _shared_patients(table, external, entry)
    return ShiftedRows(features=features, warnings=warnings)


def _refuse_shared_images(
    external: Table, pictures: pd.DataFrame, dataset: Dataset
) -> None:
    shared = pictures[pictures["digest"].isin(dataset.features["digest"])]
    if len(shared):
        raise InputError(
            f"{external.source}: {len(shared):,} images, such as "
            f"{shared['path'].iloc[0]}, are also among those that train the network, "
            "so they cannot show a shift: remove them"
        )


def _shared_patients(table: Table, external: Table, entry: Cohort) -> list[str]:
    column = entry.group or entry.id
    if not column or not external.has(column):
        return []
    developed = development_cases(table, entry).table.keys(column)
    n_shared = external.keys(column).isin(developed).sum()
    if not n_shared:
        return []
    cause = (
        f"{n_shared:,} of the external rows have a {column} that the development rows "
        "have too"
    )
    if not entry.external_files:
        raise InputError(
            f"{table.source}: {cause}. The network would train on those patients, "
            "which hides a shift, so put each patient's rows on one side"
        )
    # A second file may number its patients afresh.
    return [
        f"{cause}. If they are the same patients, the shift looks smaller than it is."
    ]
