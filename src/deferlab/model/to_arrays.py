"""Taking the arrays out of a classifier that `stock.fit` made from one of the paper's
learners.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from deferlab.checks import Flags, Floats
from deferlab.errors import InputError
from deferlab.model.arrays import ArrayClassifier, Arrays
from deferlab.provenance import versions

_LEAF = -1
# XGBoost sums its trees in single precision.
_TOLERANCE = 1e-4


class _Tree(NamedTuple):
    left: NDArray[Any]
    right: NDArray[Any]
    feature: NDArray[Any]
    threshold: NDArray[np.float32]
    value: NDArray[Any]


def to_arrays(
    calibrated: Any, learner: str, is_categorical: Flags
) -> ArrayClassifier | None:
    """Take the arrays out of a calibrated classifier, or give None if it has none.

    That is so for a user's learner, and for an XGBoost that is not plain trees.
    """
    if learner not in _MODELS:
        return None
    folds = []
    for fold in calibrated.calibrated_classifiers_:
        if (found := _MODELS[learner](fold.estimator["model"])) is None:
            return None
        kind, model = found
        (sigmoid,) = fold.calibrators
        line = {
            "slope": np.array(-sigmoid.a_, float),
            "intercept": np.array(-sigmoid.b_, float),
        }
        encoding = _encoding(fold.estimator["preprocessing"], is_categorical)
        folds.append({**encoding, **model, **line})
    return ArrayClassifier(kind, folds)


def refuse_if_different(
    arrays: ArrayClassifier, calibrated: Any, values: Floats
) -> None:
    """Refuse arrays that do not give the classifier's probabilities for some rows."""
    gap = np.abs(arrays.predict_proba(values) - calibrated.predict_proba(values)).max()
    if not gap <= _TOLERANCE:
        found = ", ".join(
            map(" ".join, versions("scikit-learn", "xgboost", "xgboost-cpu").items())
        )
        raise InputError(
            f"a stored model would differ from the fitted one by {gap:.2g} under "
            f"{found}: fit it with the versions in deferlab's envs/requirements.txt"
        )


def _encoding(preprocessing: Any, is_categorical: Flags) -> Arrays:
    fill = np.zeros(len(is_categorical))
    centre = np.zeros(0)
    scale = np.zeros(0)
    levels = []
    if not is_categorical.all():
        imputer, scaler = preprocessing.named_transformers_["numbers"]
        fill[~is_categorical] = imputer.statistics_
        centre = scaler.mean_
        scale = scaler.scale_
    if is_categorical.any():
        imputer, encoder = preprocessing.named_transformers_["categories"]
        fill[is_categorical] = imputer.statistics_
        levels = encoder.categories_
    return {
        "fill": fill,
        "number_columns": np.flatnonzero(~is_categorical),
        "centre": centre,
        "scale": scale,
        "level_columns": np.flatnonzero(is_categorical).repeat(list(map(len, levels))),
        "levels": np.concatenate([[], *levels]),
    }


def _linear(model: Any) -> tuple[str, Arrays]:
    # Without an intercept, liblinear stores a plain 0.
    bias = np.ravel(model.intercept_)[0]
    return "linear", {"weights": np.array(model.coef_[0]), "bias": np.array(bias)}


def _svc(model: Any) -> tuple[str, Arrays] | None:
    # Any other kernel needs the support vectors, which are patients.
    return _linear(model) if model.kernel == "linear" else None


def _forest(model: Any) -> tuple[str, Arrays]:
    trees = []
    for tree in (estimator.tree_ for estimator in model.estimators_):
        # scikit-learn compares single-precision values, so rounding down changes no
        # branch.
        single = tree.threshold.astype(np.float32)
        threshold = np.where(single > tree.threshold, _just_below(single), single)
        trees.append(
            _Tree(
                left=tree.children_left,
                right=tree.children_right,
                feature=tree.feature,
                threshold=threshold,
                value=tree.value[:, 0, 1],
            )
        )
    return "forest", _joined(trees)


def _xgboost(model: Any) -> tuple[str, Arrays] | None:
    stored = json.loads(model.get_booster().save_raw("json"))["learner"]
    booster = stored["gradient_booster"]
    is_plain = (booster["name"], stored["objective"]["name"]) == (
        "gbtree",
        "binary:logistic",
    )
    if not is_plain or not np.isnan(model.missing):
        return None
    trees = []
    for tree in booster["model"]["trees"]:
        # XGBoost goes left below its condition, and keeps a leaf's value in the same
        # field.
        condition = np.array(tree["split_conditions"], np.float32)
        keys = ("left_children", "right_children", "split_indices")
        left, right, feature = (np.array(tree[key]) for key in keys)
        trees.append(
            _Tree(
                left,
                right,
                feature=feature,
                threshold=_just_below(condition),
                value=condition,
            )
        )
    return "boosted", {
        **_joined(trees),
        "bias": np.array(logit(float(model.intercept_[0]))),
    }


def _just_below(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.nextafter(values, np.float32(-np.inf))


def _joined(trees: Sequence[_Tree]) -> Arrays:
    """All trees' nodes in one row, in which a leaf is its own child."""
    left, right, feature, threshold, value = map(
        np.concatenate, zip(*trees, strict=True)
    )
    sizes = [len(tree.value) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    is_leaf = left == _LEAF
    moved = np.array([left, right]) + roots.repeat(sizes)
    children = np.where(is_leaf, np.arange(len(left)), moved)
    return {
        "roots": roots,
        "children": np.ascontiguousarray(children.T, np.int32),
        "feature": np.where(is_leaf, 0, feature).astype(np.int16),
        "threshold": np.where(is_leaf, 0, threshold),
        "value": np.where(is_leaf, value, 0),
    }


_MODELS = {
    "logistic": _linear,
    "svc": _svc,
    "random_forest": _forest,
    "extra_trees": _forest,
    "xgboost": _xgboost,
}
