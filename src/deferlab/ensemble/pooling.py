"""From members to one set of predictions: the seam between training and evaluation."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from deferlab.checks import Floats, Integers
from deferlab.data.dataset import Dataset
from deferlab.logs import tell
from deferlab.pooled_sources import SourceRecord
from deferlab.predictions import Predictions, binary_c_sum
from deferlab.storage import PathLike, read_arrow

logger = logging.getLogger(__name__)


class Members(NamedTuple):
    """All members' rows, with their `model` and `split`, and how each member was
    made.
    """

    rows: pd.DataFrame
    metadata: list[dict[str, Any]]


def read_members(paths: Iterable[PathLike]) -> Members:
    """Read some members' files into one table."""
    tables, metadata = zip(*map(read_arrow, paths), strict=True)
    rows = (
        pa.concat_tables(tables).replace_schema_metadata().to_pandas(use_threads=False)
    )
    for key in ("model", "split"):
        rows[key] = np.repeat([each[key] for each in metadata], list(map(len, tables)))
    return Members(rows, list(metadata))


def as_rows(members: Floats) -> pd.DataFrame:
    """Turn members x cases x classes into the rows that `pool` takes."""
    split, row = np.indices(members.shape[:2]).reshape(2, -1)
    rows = pd.DataFrame(members.reshape(len(row), -1)).add_prefix("probability_")
    return rows.assign(model="network", split=split, row=row)


def write_pooled(
    data: PathLike,
    members: Sequence[PathLike],
    path: PathLike,
    *,
    decimals: int | None,
    tell_untested: bool,
    training: str,
) -> None:
    """Pool the members' files of the data set in the file `data`, and write the
    result.
    """
    dataset = Dataset.read(data)
    rows = read_members(members).rows
    pooled = pool(dataset, rows, decimals, by_class=bool(dataset.critical))
    folder = Path(members[0]).parents[1]
    sources = SourceRecord.of(
        path, data=data, members=folder, rows=rows, decimals=decimals
    )
    origin = dataset.origin_of_pooled(training)
    pooled.write(path, dataset.tau, sources=sources.as_record(), **origin)
    if tell_untested and pooled.untested:
        tell(
            f"{pooled.name}: {pooled.untested} rows fell in no test set, and are left "
            "out."
        )


def pool(
    dataset: Dataset,
    members: pd.DataFrame,
    decimals: int | None = None,
    *,
    by_class: bool = False,
) -> Predictions:
    """Give each tested patient's mean prediction, in file order, and how far the
    members disagree.

    That is their variance (ddof 1) or, `by_class`, the scores of `case_scores`.
    """
    probabilities = _class_probabilities(members, decimals)
    by_patient = probabilities.groupby(level="row")
    mean = by_patient.mean()
    counts = by_patient.size().to_numpy()
    if by_class:
        thresholds = None
        scores = _scores_by_class(probabilities, dataset.critical)
    else:
        thresholds = np.array([1 - dataset.tau, dataset.tau])
        scores = {"variance": by_patient["probability"].var().to_numpy()}
    rows = mean.index.to_numpy()
    untested = len(dataset.label) - len(rows)
    logger.info("%d of %d rows were in no test set", untested, len(dataset.label))
    return Predictions(
        mean.to_numpy(),
        thresholds,
        label=dataset.label[rows],
        scores=scores | {"n_predictions": counts},
        ids=dataset.features.index[rows].to_numpy(),
        groups=None if dataset.groups is None else dataset.groups[rows],
        name=dataset.name,
        classes=dataset.classes,
        critical=dataset.critical,
        notes=dataset.notes,
        warnings=dataset.warnings,
        untested=untested,
        subgroups={name: levels[rows] for name, levels in dataset.subgroups.items()},
    )


def each_learner_alone(pooled: Predictions) -> dict[str, Predictions]:
    """Pool each learner's members apart, as if the ensemble had no other learner."""
    return {
        model: _repooled(pooled, rows)
        for model, rows in pooled.members.groupby("model")
    }


def each_member_alone(pooled: Predictions) -> list[Predictions]:
    """Give each member's predictions for its own test set."""
    members = pooled.members
    cases = members.index.to_numpy()
    probabilities = members["probability"].to_numpy()
    return [
        _of_cases(pooled, cases[rows], probabilities[rows])
        for rows in members.groupby(["model", "split"]).indices.values()
    ]


def _repooled(pooled: Predictions, members: pd.DataFrame) -> Predictions:
    summary = members.groupby("case")["probability"].agg(["mean", "var", "size"])
    mean, variance, counts = (column.to_numpy() for _, column in summary.items())
    scores = {
        "variance": variance,
        "n_predictions": counts,
        "c_sum": binary_c_sum(mean, variance, counts),
    }
    renumbered = members.set_axis(
        pd.Index(summary.index.get_indexer(members.index), name="case")
    )
    cases = summary.index.to_numpy()
    return _of_cases(pooled, cases, mean, scores=scores, load_members=renumbered.copy)


def _of_cases(
    pooled: Predictions, cases: Integers, p: Floats, **fields: Any
) -> Predictions:
    """Give some of the pooled patients, with other probabilities."""
    return Predictions.binary(
        p,
        pooled.tau,
        pooled.y[cases],
        ids=None if pooled.ids is None else pooled.ids[cases],
        groups=None if pooled.groups is None else pooled.groups[cases],
        name=pooled.name,
        load_features=lambda: pooled.features.iloc[cases],
        **fields,
    )


def member_pools(members: pd.DataFrame) -> list[Floats]:
    """Give members x patients x classes, for each set of patients with equally many
    members.
    """
    return [pools for _, pools in _by_pool_size(_class_probabilities(members))]


def _class_probabilities(
    members: pd.DataFrame, decimals: int | None = None
) -> pd.DataFrame:
    """Give a column for each class, indexed by the patient's `row`."""
    # A fixed order of summation, whatever order the models were listed in.
    members = members.sort_values(["model", "split", "row"]).set_index("row")
    probabilities = members.filter(like="probability").astype(float)
    if decimals is not None:
        probabilities = probabilities.round(decimals)
    if "probability" in probabilities:
        probabilities.insert(0, "negative", 1 - probabilities["probability"])
    return probabilities


def _scores_by_class(
    probabilities: pd.DataFrame, critical: tuple[int, ...]
) -> dict[str, Any]:
    # It needs SciPy, which pooling two classes need not wait for.
    from deferlab.perclass.scores import case_scores

    pieces = [
        case_scores(members, critical).set_axis(patients)
        for patients, members in _by_pool_size(probabilities)
    ]
    return dict(pd.concat(pieces).sort_index().items())


def _by_pool_size(probabilities: pd.DataFrame) -> Iterator[tuple[Integers, Floats]]:
    """Yield patients with equally many members: their places, and members x patients x
    classes.
    """
    by_patient = probabilities.sort_index(kind="stable")
    counts = by_patient.groupby(level="row").size().to_numpy()
    values = by_patient.to_numpy()
    for size in np.unique(counts):
        rows = np.repeat(counts == size, counts)
        pools = values[rows].reshape(-1, size, values.shape[1])
        yield np.flatnonzero(counts == size), pools.transpose(1, 0, 2)
