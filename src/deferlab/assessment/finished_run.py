"""A folder of results whose run has finished, and whether two data sets have the same
patients.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from deferlab.data.dataset import Dataset
from deferlab.errors import InputError, one_line
from deferlab.predictions import Predictions
from deferlab.provenance import FORMAT_VERSION
from deferlab.storage import check_format_version

_REMEDY = "run its target `all` to the end, which reuses what was trained"


@dataclass(frozen=True, kw_only=True)
class FinishedRun:
    """The settings and the data sets of a run."""

    folder: Path
    # Under flat names, such as `search.folds`, with the versions and the commit.
    settings: Mapping[str, Any]
    # Each data set's title, by the name of its files. Files of earlier runs may lie
    # beside them.
    titles: Mapping[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Open a folder of results. One whose files may be of mixed settings is
        refused.
        """
        if not (folder / "settings.json").is_file():
            raise InputError(
                f"{folder} is not a folder of results, such as results/quick"
            )
        # A run with other settings removes this file, and only the whole study writes
        # it again.
        path = folder / "provenance.json"
        if not path.exists():
            raise InputError(
                f"{folder} holds no finished study of two classes: {_REMEDY}"
            )
        provenance = _read_json(path)
        check_format_version(provenance.get("format_version", 1), path, FORMAT_VERSION)
        if "datasets" not in provenance:
            raise InputError(f"{folder} is from an earlier release: {_REMEDY}")
        for name in provenance["datasets"]:
            for stage in ("data", "pooled"):
                if not (folder / stage / f"{name}.parquet").exists():
                    raise InputError(
                        f"{folder} lacks {stage}/{name}.parquet: {_REMEDY}"
                    )
        made_with = {key: provenance[key] for key in ("commit", "versions")}
        settings = pd.json_normalize(_read_json(folder / "settings.json") | made_with)
        return cls(
            folder=folder,
            settings=settings.to_dict("records")[0],
            titles=provenance["datasets"],
        )

    def dataset(self, name: str) -> Dataset:
        """Read a data set's features and outcomes."""
        return Dataset.read(self.folder / f"data/{name}.parquet")

    def pooled(self, name: str) -> Predictions:
        """Read a data set's pooled predictions."""
        return Predictions.read(self.folder / f"pooled/{name}.parquet")


def why_other_patients(first: Dataset, second: Dataset) -> str | None:
    """Say why two data sets are not of the same patients, or give None if they are."""
    ours = _in_order_of_id(first)
    theirs = _in_order_of_id(second)
    if len(ours) != len(theirs):
        return f"one run has {len(ours):,} rows, and the other {len(theirs):,}"
    if not ours.index.equals(theirs.index):
        return "the IDs differ"
    if not ours["label"].equals(theirs["label"]):
        return "the outcomes differ"
    if not ours.index.is_unique and not first.features.index.equals(
        second.features.index
    ):
        return "rows that share an ID are in another order, and cannot be matched"
    # IDs may be mere row numbers. A run may still drop or recode some features of its
    # patients.
    shared = first.features.columns.intersection(second.features.columns)
    n_alike = sum(_is_alike(ours[name], theirs[name]) for name in shared)
    if n_alike <= len(shared) / 2:
        return "most of the features differ" if len(shared) else "they share no feature"
    return None


def _in_order_of_id(dataset: Dataset) -> pd.DataFrame:
    table = dataset.features.assign(label=dataset.label)
    return table.set_axis(table.index.astype(str)).sort_index(kind="stable")


def _is_alike(ours: pd.Series, theirs: pd.Series) -> bool:
    if ours.dtype == theirs.dtype == np.float64:
        # Synthetic features may differ in their last bits between processors.
        return np.allclose(ours, theirs, rtol=1e-9, atol=0, equal_nan=True)
    return ours.astype(str).equals(theirs.astype(str))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged ({one_line(error)})") from error
