"""What the fast engine needs of a learner."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from deferlab.ensemble.fast.folds import Fold, Matrix
from deferlab.ensemble.recipe import Settings

# From a fold, candidates and a seed to one row of responses per candidate, for the new cases.
Responder = Callable[[Fold, list[Settings], int], Matrix]
# Each implemented setting, with a test of its value.
Implemented = Mapping[str, Callable[[Any], bool]]


class FastLearner(NamedTuple):
    for_search: Responder
    for_calibration: Responder
    # A response above this predicts the positive class.
    boundary: float
    # None if the library does the fitting, and so takes every setting.
    implemented: Implemented | None
