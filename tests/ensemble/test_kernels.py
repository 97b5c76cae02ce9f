"""Each kernel against its library: exactly where it is deterministic, else against seed
noise.
"""

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble import splits
from deferlab.ensemble.fast import extra_trees, random_forest, svc, xgboost
from deferlab.ensemble.fast.folds import Fold, encode
from deferlab.ensemble.kernels import linear_svc
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Sample, search_folds, train_and_test


def fold_of(dataset, n_train):
    sample = Sample.of(dataset)
    rows = np.random.default_rng(0).permutation(len(sample.label))
    return encode(sample.take(rows[:n_train]), sample.values[rows[n_train:]])


def synthetic():
    return fold_of(generate(Condition(500, 0.2, 1.0)), 250)


def awkward():
    """Ties, constant and one-hot columns, in more than one block of lanes."""
    fold = synthetic()

    def coarsen(values):
        one_hot = np.digitize(values[:, 1], [-1, -0.3, 0.3, 1])[:, None] == np.arange(5)
        return np.hstack([np.zeros((len(values), 6)), values.round(), one_hot])

    return Fold(coarsen(fold.train), fold.label, coarsen(fold.new))


def three_positives():
    fold = synthetic()
    rows = np.r_[np.flatnonzero(fold.label == 0)[:120], np.flatnonzero(fold.label)[:3]]
    return Fold(fold.train[rows], fold.label[rows], fold.new)


@pytest.fixture(params=[synthetic, awkward, three_positives], scope="module")
def fold(request):
    return request.param()


def rms(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def noise_ratio(ours, theirs):
    """Our mean distance from the library's seeds, over those seeds' mean distance
    apart.
    """
    apart = np.mean([rms(a, b) for i, a in enumerate(theirs) for b in theirs[:i]])
    return np.mean([rms(a, b) for a in ours for b in theirs]) / apart


def library(model, fold, **settings):
    return model(**settings).fit(fold.train, fold.label).predict_proba(fold.new)[:, 1]


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(
    "limits", [{"max_depth": 1}, {"max_depth": 3}, {"min_samples_split": 40}]
)
def test_a_single_tree_is_scikit_learns(fold, class_weight, limits):
    settings = {"class_weight": class_weight, **limits}
    single = {"n_estimators": 1, "bootstrap": False, "max_features": None}
    ours = np.array(
        [
            random_forest.probabilities(fold, [settings | single], s)[0]
            for s in range(200)
        ]
    )
    theirs = library(DecisionTreeClassifier, fold, random_state=0, **settings)
    # The seed only chooses among equally good splits, so one of our trees must be the
    # same tree.
    assert np.abs(ours - theirs).max(axis=1).min() < 1e-12
    assert (np.ptp(ours, axis=0) < 1e-12).mean() > 0.7


FORESTS = [
    (RandomForestClassifier, {}),
    (RandomForestClassifier, {"class_weight": "balanced", "min_samples_split": 12}),
    (RandomForestClassifier, {"class_weight": "balanced_subsample", "max_depth": 4}),
    (ExtraTreesClassifier, {"class_weight": "balanced", "max_features": 39}),
    (
        ExtraTreesClassifier,
        {"class_weight": "balanced_subsample", "max_features": 1, "max_depth": 6},
    ),
    (ExtraTreesClassifier, {"max_features": 7, "max_depth": 3}),
]


@pytest.mark.parametrize(("model", "settings"), FORESTS)
def test_forests_differ_from_scikit_learn_as_its_seeds_do(fold, model, settings):
    kernel = (
        random_forest.probabilities
        if model is RandomForestClassifier
        else extra_trees.probabilities
    )
    settings = settings | {"n_estimators": 100}
    ours = [kernel(fold, [settings], seed)[0] for seed in range(4)]
    theirs = [library(model, fold, random_state=seed, **settings) for seed in range(4)]
    assert noise_ratio(ours, theirs) <= 1.25


@pytest.mark.parametrize(
    "kernel", [random_forest.probabilities, extra_trees.probabilities]
)
def test_a_candidate_read_off_a_shared_forest_is_that_candidate(kernel):
    fold = synthetic()
    candidates = [
        {"n_estimators": 200, "max_depth": 2},
        {"n_estimators": 100, "min_samples_split": 30},
        {"n_estimators": 300},
    ]
    shared = np.array([kernel(fold, candidates, seed) for seed in range(4)])
    for index, settings in enumerate(candidates):
        alone = [kernel(fold, [settings], seed)[0] for seed in range(10, 14)]
        assert noise_ratio(shared[:, index], alone) <= 1.25


def test_more_candidates_than_one_forest_has_bits_for():
    fold = synthetic()
    single = {
        "n_estimators": 1,
        "bootstrap": False,
        "max_features": None,
        "max_depth": 1,
    }
    expected = library(DecisionTreeClassifier, fold, max_depth=1)
    np.testing.assert_allclose(
        random_forest.probabilities(fold, [single] * 70, 0), [expected] * 70
    )


BOOSTERS = [
    {"n_estimators": 60, "max_depth": 1, "learning_rate": 0.1},
    {"n_estimators": 30, "max_depth": 4, "learning_rate": 0.05, "scale_pos_weight": 6},
    {"n_estimators": 30, "max_depth": 15, "learning_rate": 0.08, "gamma": 0.4},
]


@pytest.mark.parametrize("settings", BOOSTERS)
def test_boosting_without_subsampling_is_xgboosts(fold, settings):
    theirs = library(XGBClassifier, fold, tree_method="exact", n_jobs=1, **settings)
    np.testing.assert_allclose(
        xgboost.compiled(fold, [settings], 0)[0], theirs, atol=1e-5
    )


@pytest.mark.parametrize("settings", BOOSTERS)
def test_boosting_with_subsampling_differs_from_xgboost_as_its_seeds_do(fold, settings):
    settings = settings | {"subsample": 0.6}
    ours = [xgboost.compiled(fold, [settings], seed)[0] for seed in range(12)]
    theirs = [xgboost.native(fold, [settings], seed)[0] for seed in range(12)]
    assert noise_ratio(ours, theirs) <= 1.25


@pytest.mark.parametrize("settings", [*BOOSTERS, {}, BOOSTERS[2] | {"subsample": 0.6}])
def test_the_members_are_xgboosts_own(fold, settings):
    theirs = library(
        XGBClassifier, fold, tree_method="exact", n_jobs=1, random_state=7, **settings
    )
    np.testing.assert_array_equal(
        xgboost.LEARNER.for_calibration(fold, [settings], 7)[0], theirs
    )


def test_a_near_tie_between_two_splits_falls_as_in_xgboost():
    """In this member's third tree, two gains differ only by how they are rounded."""
    sample = Sample.of(generate(Condition(300, 0.3, 1.0, replicate=1)))
    train = sample.take(splits.train_and_test(sample, 19)[0])
    settings = {"n_estimators": 3, "learning_rate": 0.1, "max_depth": 3}
    for rows, _ in splits.calibration_folds(
        train, Recipe("xgboost", {}, calibration_folds=3)
    ):
        fold = encode(train.take(rows), sample.values)
        theirs = library(XGBClassifier, fold, tree_method="exact", n_jobs=1, **settings)
        np.testing.assert_array_equal(xgboost.exact(fold, [settings], 0)[0], theirs)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("c", [0.02, 1])
def test_the_linear_svc_is_libsvms_where_that_converges(fold, c, class_weight):
    settings = {"kernel": "linear", "C": c, "class_weight": class_weight}
    theirs = (
        SVC(tol=1e-9, **settings)
        .fit(fold.train, fold.label)
        .decision_function(fold.new)
    )
    np.testing.assert_allclose(
        svc.decision_values(fold, [settings], 0)[0], theirs, atol=2e-3
    )


def test_where_a_range_of_intercepts_is_optimal_the_linear_svc_takes_one_of_them(fold):
    """At tiny C with balanced classes, rounding decides which end of the range libsvm
    returns.
    """
    theirs = SVC(kernel="linear", C=1e-4, class_weight="balanced", tol=1e-9)
    theirs.fit(fold.train, fold.label)
    cost = 1e-4 * theirs.class_weight_[fold.label]
    plane, intercept = linear_svc.fit(fold.train, fold.label, cost)

    def loss(at):
        return cost @ np.maximum(
            0, 1 - (2 * fold.label - 1) * (fold.train @ plane + at)
        )

    np.testing.assert_allclose(plane, theirs.coef_[0], atol=1e-8)
    assert loss(intercept) == pytest.approx(loss(theirs.intercept_[0]), rel=1e-7)


@pytest.mark.filterwarnings("error")
def test_the_linear_svc_converges_on_a_fold_where_its_corrector_cycles():
    sample = Sample.of(generate(Condition(1000, 0.4, 3.0)))
    train = sample.take(train_and_test(sample, 16)[0])
    recipe = Recipe.of(resolve({"preset": "paper"}).training(), "svc")
    fitted, held_out = list(search_folds(train, recipe))[14]
    fold = encode(train.take(fitted), train.values[held_out])
    settings = {
        "kernel": "linear",
        "C": 0.09915644566638401,
        "class_weight": "balanced",
    }
    theirs = (
        SVC(tol=1e-9, **settings)
        .fit(fold.train, fold.label)
        .decision_function(fold.new)
    )
    np.testing.assert_allclose(
        svc.decision_values(fold, [settings], 0)[0], theirs, atol=2e-3
    )


@pytest.mark.filterwarnings("error")
def test_the_linear_svc_is_optimal_at_a_c_where_libsvm_stalls(fold):
    """At large C the loss is nearly the least hinge loss, which is a linear
    programme.
    """
    n_rows, n_features = fold.train.shape
    sign = 2.0 * fold.label - 1
    plane, intercept = linear_svc.fit(fold.train, fold.label, np.full(n_rows, 1e4))
    hinge = np.maximum(0, 1 - sign * (fold.train @ plane + intercept)).sum()
    least = linprog(
        np.r_[np.zeros(n_features + 1), np.ones(n_rows)],
        A_ub=-np.c_[sign[:, None] * fold.train, sign, np.eye(n_rows)],
        b_ub=-np.ones(n_rows),
        bounds=[(None, None)] * (n_features + 1) + [(0, None)] * n_rows,
    )
    assert hinge == pytest.approx(least.fun, abs=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"kernel": "rbf", "gamma": 0.05, "C": 3},
        {"kernel": "rbf"},
        {"kernel": "poly", "degree": 3, "gamma": 0.3, "coef0": 1, "C": 0.1},
        {"kernel": "poly", "degree": 2, "gamma": "auto"},
        {"kernel": "sigmoid", "gamma": 0.01, "coef0": 0.5, "shrinking": False},
    ],
)
def test_shared_kernel_matrices_give_libsvms_own_result(fold, settings):
    settings = settings | {"class_weight": "balanced"}
    theirs = SVC(**settings).fit(fold.train, fold.label).decision_function(fold.new)
    np.testing.assert_allclose(
        svc.decision_values(fold, [settings], 0)[0], theirs, atol=2e-3
    )
