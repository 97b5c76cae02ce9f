"""All that the analysis by class finds in one set of members, as its page shows it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from deferlab.perclass.scores import Advice, confusion
from deferlab.perclass.shift import Shift
from deferlab.perclass.study import Study
from deferlab.predictions import Predictions

# A figure with a row or a panel for each class would be unreadable with more.
MOST_CLASSES_DRAWN = 10


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The scored cases, and the result of each experiment that was run on them."""

    # With the scores of `case_scores`.
    cases: Predictions
    advice: Advice
    confusion: pd.DataFrame
    # It needs labels.
    study: Study | None = None
    shift: Shift | None = None
    noise: pd.DataFrame | None = None


def confusion_if_drawn(
    pools: Iterable[NDArray[Any]], n_classes: int, ddof: int = 0
) -> pd.DataFrame:
    """Give the result of `confusion`, or no rows if there are too many classes to
    draw.
    """
    if n_classes > MOST_CLASSES_DRAWN:
        return pd.DataFrame(columns=["first", "second", "value"])
    return confusion(pools, ddof)
