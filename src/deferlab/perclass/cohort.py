"""The per-class scores of a cohort that went through our own ensemble."""

import pandas as pd

from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import pools_by_size
from deferlab.perclass.scores import case_scores


def cohort_scores(dataset: Dataset, members: pd.DataFrame) -> pd.DataFrame:
    """One row per patient who fell in a test set, in file order."""
    pools = [
        case_scores(pool, dataset.critical).assign(n_predictions=len(pool)).set_axis(rows)
        for rows, pool in pools_by_size(members)
    ]
    scores = pd.concat(pools).sort_index()
    rows = scores.index.to_numpy()
    known = {"id": dataset.features.index[rows], "label": dataset.label[rows]}
    if dataset.groups is not None:
        known["group"] = dataset.groups[rows]
    table = pd.DataFrame(known).join(scores.reset_index(drop=True))
    table.attrs = dataset.description() | {"untested": len(dataset.label) - len(rows)}
    return table
