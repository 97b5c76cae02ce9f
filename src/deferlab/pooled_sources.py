"""The members and the features behind a file of pooled predictions, read only on
demand.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from deferlab.checks import Floats
from deferlab.digests import file_digest
from deferlab.errors import InputError
from deferlab.storage import PathLike, read_arrow, read_parquet


@dataclass(frozen=True, kw_only=True)
class SourceRecord:
    """What a pooled file says of its sources.

    A relative path starts at the file's folder.
    """

    data: str
    data_digest: str
    # An archive's file, or a folder with a folder of files for each model.
    members: str
    models: Sequence[str]
    splits: int
    # The config's `round_probabilities`.
    decimals: int | None

    @classmethod
    def of(
        cls,
        pooled: PathLike,
        *,
        data: PathLike,
        members: PathLike,
        rows: pd.DataFrame,
        decimals: int | None,
    ) -> Self:
        """Describe the sources of the file `pooled`, which is made of these members'
        `rows`.
        """
        folder = Path(pooled).parent
        # An archive stays where it is when the results are moved.
        is_archived = Path(members).is_file()
        where = (
            Path(members).resolve() if is_archived else os.path.relpath(members, folder)
        )
        return cls(
            data=os.path.relpath(data, folder),
            data_digest=file_digest(Path(data)),
            members=str(where),
            models=sorted(rows["model"].unique()),
            splits=int(rows["split"].max()) + 1,
            decimals=decimals,
        )

    def as_record(self) -> dict[str, Any]:
        """Give it as plain values, for the pooled file's metadata."""
        return asdict(self)


class PooledSources:
    """Opens a pooled file's sources, and refuses any that have changed since it was
    made.
    """

    def __init__(
        self, pooled: PathLike, record: Mapping[str, Any], table: pd.DataFrame
    ) -> None:
        self._pooled = Path(pooled).absolute()
        self._record = SourceRecord(**record)
        self._table = table

    def members(self) -> pd.DataFrame:
        """Give each member's probability for each patient whom it tested, as it was
        pooled.
        """
        # A shallow copy, so that one score's edits cannot reach the next.
        return self._members.copy(deep=False)

    @cached_property
    def _members(self) -> pd.DataFrame:
        rows = self._member_rows()
        case = np.unique(rows["row"], return_inverse=True)[1]
        probability = rows["probability"].to_numpy(float)
        if self._record.decimals is not None:
            probability = probability.round(self._record.decimals)
        self._check_means(np.bincount(case, probability) / np.bincount(case))
        columns = {
            "id": self._table["id"].to_numpy()[case],
            "model": rows["model"].to_numpy(str),
            "split": rows["split"].to_numpy(int),
            "probability": probability,
        }
        return pd.DataFrame(columns, pd.Index(case, name="case"))

    def features(self) -> pd.DataFrame:
        """Give the features of the tested patients, in their order."""
        return self._features.copy(deep=False)

    @cached_property
    def _features(self) -> pd.DataFrame:
        path = self._existing(self._record.data)
        if file_digest(path) != self._record.data_digest:
            raise self._outdated(f"{path} has changed")
        table = read_parquet(path).table.iloc[np.unique(self._member_rows()["row"])]
        return table.drop(columns="label").set_axis(table.index.get_level_values("id"))

    def _member_rows(self) -> pd.DataFrame:
        record = self._record
        source = self._existing(record.members)
        if source.is_file():
            rows = read_parquet(source).table
            rows = rows[
                rows["model"].isin(record.models) & (rows["split"] < record.splits)
            ]
        else:
            rows = pd.concat(
                self._one_member(model, split)
                for model in record.models
                for split in range(record.splits)
            )
        rows = rows[["model", "split", "row", "probability"]].astype({"model": "str"})
        return rows.sort_values(["model", "split", "row"], ignore_index=True)

    def _one_member(self, model: str, split: int) -> pd.DataFrame:
        path = self._existing(f"{self._record.members}/{model}/{split:02}.parquet")
        stored = read_arrow(path)[0]
        columns = {name: stored[name].to_numpy() for name in ("row", "probability")}
        return pd.DataFrame({"model": model, "split": split, **columns})

    def _check_means(self, means: Floats) -> None:
        pooled = self._table["mean"].to_numpy()
        if means.shape != pooled.shape or not np.allclose(
            means, pooled, rtol=0, atol=1e-9
        ):
            raise self._outdated("its members have changed")

    def _existing(self, name: str) -> Path:
        path = Path(os.path.normpath(self._pooled.parent / name))
        if not path.exists():
            raise self._outdated(f"{path} is gone")
        return path

    def _outdated(self, cause: str) -> InputError:
        return InputError(
            f"{self._pooled} cannot give its members or features, since {cause}: "
            "delete that pooled file, and run the workflow again"
        )
