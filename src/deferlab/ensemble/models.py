"""The paper's five classifiers, as their libraries provide them."""

from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from xgboost import XGBClassifier

# libsvm may otherwise never return on a linear kernel at large C. Reaching it logs a warning.
SVC_MAX_ITER = 5_000_000


def classifier(model: str, seed: int) -> BaseEstimator:
    """A model at its defaults, on one thread: jobs spread members over cores instead."""
    match model:
        case "xgboost":
            return XGBClassifier(tree_method="exact", n_jobs=1, random_state=seed)
        case "random_forest":
            return RandomForestClassifier(random_state=seed)
        case "extra_trees":
            return ExtraTreesClassifier(random_state=seed)
        case "logistic":
            return LogisticRegression(random_state=seed)
        case "svc":
            return SVC(max_iter=SVC_MAX_ITER, random_state=seed)
    raise KeyError(model)
