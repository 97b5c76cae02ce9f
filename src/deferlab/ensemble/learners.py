"""One record for each learner. The paper has five, and a config can name more."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from deferlab import extensions
from deferlab.errors import InputError

# libsvm may otherwise never return on a linear kernel at large C. Reaching it logs a
# warning.
SVC_MAX_ITER = 5_000_000


class Learner(NamedTuple):
    """A kind of classifier, and how to make one.

    Code is named by reference, so that a job imports its own learner's alone.
    """

    label: str
    # A scikit-learn classifier: its class, an instance, or a function that returns one.
    classifier: str
    # Settings that replace the library's defaults.
    fixed: Mapping[str, Any] = {}
    # Its `FastLearner`. Without one, it is fitted by the stock engine.
    fast: str | None = None
    max_rows: int | None = None

    def build(self, seed: int) -> Any:
        """Make a seeded classifier on one thread, and refuse what is no classifier."""
        from sklearn.base import clone

        found = extensions.load(self.classifier)
        is_factory = isinstance(found, type) or not hasattr(found, "fit")
        model = extensions.call(self.classifier) if is_factory else clone(found)
        if not all(
            hasattr(model, method) for method in ("fit", "predict", "get_params")
        ):
            raise InputError(f"{self.classifier!r} is not a scikit-learn classifier")
        # scikit-learn's own models use one thread unless they are told otherwise.
        is_ours = self in LEARNERS.values()
        imposed = (
            {"random_state": seed} if is_ours else {"random_state": seed, "n_jobs": 1}
        )
        # A pipeline has its steps' settings under names such as `step__random_state`.
        settings = {key: key.rpartition("__")[2] for key in model.get_params()}
        model.set_params(
            **{k: imposed[name] for k, name in settings.items() if name in imposed}
        )
        return model.set_params(**self.fixed)


LEARNERS = {
    "xgboost": Learner(
        "XGBoost",
        "xgboost:XGBClassifier",
        fixed={"tree_method": "exact", "n_jobs": 1},
        fast="deferlab.ensemble.fast.xgboost:LEARNER",
    ),
    "random_forest": Learner(
        "Random forest",
        "sklearn.ensemble:RandomForestClassifier",
        fast="deferlab.ensemble.fast.random_forest:LEARNER",
    ),
    "extra_trees": Learner(
        "Extra trees",
        "sklearn.ensemble:ExtraTreesClassifier",
        fast="deferlab.ensemble.fast.extra_trees:LEARNER",
    ),
    "logistic": Learner(
        "Logistic regression",
        "sklearn.linear_model:LogisticRegression",
        fast="deferlab.ensemble.fast.logistic:LEARNER",
    ),
    "svc": Learner(
        "SVC",
        "sklearn.svm:SVC",
        fixed={"max_iter": SVC_MAX_ITER},
        fast="deferlab.ensemble.fast.svc:LEARNER",
        max_rows=20_000,
    ),
}


def label_of(model: str) -> str:
    """Give a learner's name as a reader sees it."""
    return LEARNERS[model].label if model in LEARNERS else model
