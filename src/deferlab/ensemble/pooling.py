"""From members to one mean and variance per patient: the seam between training and evaluation."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.data.dataset import Dataset
from deferlab.storage import PathLike, read_parquet

logger = logging.getLogger(__name__)


def read_members(paths: Iterable[PathLike]) -> pd.DataFrame:
    """All members' rows, with their `model` and `split`; `attrs["members"]` has their attrs."""
    members, stamps = [], []
    for path in paths:
        member = read_parquet(path)
        stamp, member.attrs = member.attrs, {}
        members.append(member.assign(model=stamp["model"], split=stamp["split"]))
        stamps.append(stamp)
    stacked = pd.concat(members, ignore_index=True)
    stacked.attrs["members"] = stamps
    return stacked


def pool(dataset: Dataset, members: pd.DataFrame, decimals: int | None = None) -> pd.DataFrame:
    """The flat mean and variance (ddof 1) of each patient's test predictions, in file order."""
    # A fixed order of summation, whatever order the models were listed in.
    members = pd.DataFrame(members).sort_values(["model", "split", "row"])
    probability = members["probability"].astype(float)
    if decimals is not None:
        probability = probability.round(decimals)
    summary = probability.groupby(members["row"]).agg(["mean", "var", "size"])
    rows = summary.index.to_numpy()
    pooled = pd.DataFrame(
        {
            "id": dataset.features.index[rows],
            "label": dataset.label[rows],
            "mean": summary["mean"].to_numpy(),
            "variance": summary["var"].to_numpy(),
            "n_predictions": summary["size"].to_numpy(),
        }
    )
    if dataset.groups is not None:
        pooled["group"] = dataset.groups[rows]
    untested = len(dataset.label) - len(rows)
    logger.info("%d of %d rows were in no test set", untested, len(dataset.label))
    pooled.attrs = dataset.description() | {"untested": untested}
    return pooled


def pools_by_size(members: pd.DataFrame) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
    """Patients with equally many predictions: their rows, and a member x patient x class array."""
    members = pd.DataFrame(members).sort_values(["row", "model", "split"])
    probabilities = members.filter(like="probability").to_numpy(float)
    if probabilities.shape[1] == 1:
        probabilities = np.hstack([1 - probabilities, probabilities])
    row = members["row"].to_numpy()
    pool_size = np.bincount(row)[row]
    for size in np.unique(pool_size):
        pools = probabilities[pool_size == size].reshape(-1, size, probabilities.shape[1])
        yield row[pool_size == size][::size], pools.transpose(1, 0, 2)
