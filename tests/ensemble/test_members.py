import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split

from deferlab.config import resolve
from deferlab.data.cohorts import build_cohort
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble import splits, stock
from deferlab.ensemble.fast import engine as fast
from deferlab.ensemble.fast.folds import encode
from deferlab.ensemble.fast.scoring import average_precision
from deferlab.ensemble.learners import LEARNERS
from deferlab.ensemble.members import train_member
from deferlab.ensemble.pooling import pool
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Sample

SMOKE = resolve({"preset": "smoke"})
SYNTHETIC = generate(Condition(300, 0.15, 1.0))


@pytest.fixture(scope="module")
def cohort():
    """Ties and one-hot columns, with holes and a constant column added."""
    dataset = build_cohort(SMOKE.cohorts[0])
    holes = np.random.default_rng(0).random(dataset.features.shape) < 0.05
    return replace(dataset, features=dataset.features.mask(holes).assign(constant=1.5))


def test_splits_are_scikit_learns_with_the_authors_seeds():
    for split, seed in ((0, 50), (29, 89)):
        theirs = train_test_split(
            range(300), test_size=0.2, stratify=SYNTHETIC.label, random_state=seed
        )
        assert [
            rows.tolist() for rows in splits.train_and_test(Sample.of(SYNTHETIC), split)
        ] == theirs
    assert len({splits.split_seed(split) for split in range(200)}) == 200


@given(st.integers(0, 50), st.integers(2, 5))
def test_no_group_is_parted_by_any_split_or_fold(split, size):
    sample = Sample.of(replace(SYNTHETIC, groups=np.arange(300) // size))
    train_rows, test_rows = splits.train_and_test(sample, split)
    assert not set(sample.groups[train_rows]) & set(sample.groups[test_rows])
    train = sample.take(train_rows)
    recipe = Recipe("logistic", {})
    for fitted, held_out in splits.search_folds(
        train, recipe
    ) + splits.calibration_folds(train, recipe):
        assert not set(train.groups[fitted]) & set(train.groups[held_out])
        assert train.label[held_out].any()


@pytest.mark.parametrize("engine", ["fast", "stock"])
@pytest.mark.parametrize("model", SMOKE.models)
@settings(max_examples=2)
@given(split=st.integers(0, 29))
@pytest.mark.slow
def test_no_test_row_reaches_preprocessing_search_or_calibration(
    cohort, model, engine, split
):
    """If one did, wrecking half of the test rows would move the predictions for the
    other half.
    """
    recipe = replace(Recipe.of(SMOKE.training(), model), engine=engine, candidates=2)
    before = train_member(cohort, recipe, split)
    features = cohort.features.copy()
    wrecked = cohort.features.index[before["row"][::2]]
    features.loc[wrecked, features.dtypes == "float64"] = 1e3
    features.loc[wrecked, features.dtypes == "category"] = np.nan
    after = train_member(replace(cohort, features=features), recipe, split)

    assert (before["settings"] == after["settings"]).all()
    assert (before["probability"][::2] != after["probability"][::2]).any()
    unchanged = before["probability"][1::2], after["probability"][1::2]
    if engine == "fast" and model in ("random_forest", "extra_trees"):
        # The kernels skip branches that no row to predict reaches, so those rows shift
        # the draws.
        assert np.corrcoef(*unchanged)[0, 1] > 0.7
    else:
        np.testing.assert_allclose(*unchanged, atol=1e-12)


def test_fast_preprocessing_is_stocks(cohort):
    sample = Sample.of(cohort)
    train = sample.take(np.arange(8))
    new = sample.values[8:]
    theirs = stock.preprocessing(sample.is_categorical).fit(train.values)
    np.testing.assert_allclose(
        encode(train, new).new, theirs.transform(new), atol=1e-12
    )


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1).filter(
        lambda r: r[0][0]
    )
)
def test_the_search_score_is_scikit_learns(rows):
    label, response = np.array(rows).T
    assert average_precision(label, response[None]) == pytest.approx(
        average_precision_score(label, response)
    )


@pytest.mark.parametrize("score", ["continuous", "hard"])
@pytest.mark.parametrize(
    ("model", "space"),
    [
        (
            "logistic",
            {
                "C": [0.01, 10],
                "fit_intercept": [True, False],
                "class_weight": "balanced",
            },
        ),
        (
            "svc",
            {"C": [0.1, 1], "kernel": ["linear", "rbf"], "class_weight": "balanced"},
        ),
        (
            "xgboost",
            {"n_estimators": 15, "max_depth": [1, 3], "scale_pos_weight": [1, 4]},
        ),
    ],
)
def test_where_no_draw_is_involved_the_engines_agree(cohort, model, space, score):
    recipe = Recipe(model, space, repeats=1, score=score)
    train = Sample.of(cohort)
    np.testing.assert_allclose(
        fast.search(train, recipe), stock.search(train, recipe), atol=2e-3
    )
    ours, theirs = (
        train_member(cohort, replace(recipe, engine=e), 0) for e in ("fast", "stock")
    )
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("model", ["random_forest", "extra_trees"])
@pytest.mark.slow
def test_forest_members_on_a_cohort_differ_as_two_stock_seeds_do(cohort, model):
    recipe = Recipe(
        model, {"n_estimators": 40, "class_weight": "balanced"}, calibration_folds=3
    )

    def members(engine, seeds):
        recipes = (replace(recipe, engine=engine, model_seed=seed) for seed in seeds)
        return np.array(
            [train_member(cohort, each, 0)["probability"] for each in recipes]
        )

    theirs = members("stock", range(6))
    between = np.sqrt(((members("fast", range(6))[:, None] - theirs) ** 2).mean())
    assert between <= 1.25 * np.sqrt(2 * theirs.var(axis=0, ddof=1).mean())


def test_the_engines_agree_where_the_best_plane_is_flat():
    trace = build_cohort(resolve({}).cohorts[0])
    recipe = Recipe(
        "svc", {"kernel": "linear", "C": 1, "class_weight": None}, calibration_folds=2
    )
    ours, theirs = (
        train_member(trace, replace(recipe, engine=e), 0) for e in ("fast", "stock")
    )
    assert ours["probability"].std() > 0.01
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-3)


def test_the_engines_agree_on_rounding_noise_and_on_a_seed_in_the_space():
    noise = np.where(SYNTHETIC.label == 1, 0.3, 0.1 + 0.2)
    dataset = replace(SYNTHETIC, features=SYNTHETIC.features.assign(noise=noise))
    recipe = Recipe("logistic", {"random_state": 7})
    ours, theirs = (
        train_member(dataset, replace(recipe, engine=e), 0) for e in ("fast", "stock")
    )
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-3)


def test_a_setting_that_no_kernel_implements_goes_to_the_stock_engine(caplog):
    recipe = Recipe("extra_trees", {"n_estimators": 5, "min_samples_leaf": 3})
    with caplog.at_level(logging.INFO):
        member = train_member(SYNTHETIC, recipe, 0)
    assert (
        "uses the stock engine: the kernel does not implement min_samples_leaf=3"
        in caplog.text
    )
    pd.testing.assert_frame_equal(
        member, train_member(SYNTHETIC, replace(recipe, engine="stock"), 0)
    )


def test_a_stock_svc_that_hits_its_iteration_limit_says_so(monkeypatch):
    monkeypatch.setitem(LEARNERS["svc"].fixed, "max_iter", 10)
    with pytest.warns(ConvergenceWarning, match="max_iter=10"):
        train_member(SYNTHETIC, Recipe("svc", {"kernel": "linear"}, engine="stock"), 0)


@pytest.mark.parametrize("score", ["continuous", "hard"])
@pytest.mark.parametrize("model", SMOKE.models)
def test_three_classes(model, score):
    label = np.digitize(SYNTHETIC.features["x3"], [-0.5, 0.5])
    recipe = replace(Recipe.of(SMOKE.training(), model), candidates=2, score=score)
    member = train_member(replace(SYNTHETIC, label=label), recipe, 0)
    probabilities = member[
        ["probability_0", "probability_1", "probability_2"]
    ].to_numpy()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    assert (probabilities.argmax(axis=1) == label[member["row"]]).mean() > 0.55


@pytest.mark.parametrize("preset", ["paper", "as_published"])
def test_a_member_of_each_model_under_the_full_protocol(preset):
    config = resolve({"preset": preset})
    dataset = generate(Condition(300, 0.3, 3.0))
    for model in config.models:
        member = train_member(dataset, Recipe.of(config.training(), model), 0)
        # At d = 3 the classes are all but separate.
        assert (
            average_precision_score(dataset.label[member["row"]], member["probability"])
            > 0.9
        )


MEMBERS = pd.DataFrame(
    {
        "row": [5, 2, 5, 5],
        "probability": [0.104, 0.5, 0.2, 0.6],
        "model": "svc",
        "split": [0, 0, 1, 2],
    }
)


def test_pooling_is_a_flat_mean_and_variance_of_those_tested():
    pooled = pool(SYNTHETIC, MEMBERS, decimals=2)
    found = [
        pooled.ids,
        pooled.p,
        pooled.scores["variance"],
        pooled.scores["n_predictions"],
    ]
    np.testing.assert_allclose(found, [[2, 5], [0.5, 0.3], [np.nan, 0.07], [1, 3]])
    assert pooled.untested == 298


def test_with_critical_classes_pools_of_unlike_sizes_keep_their_patients():
    pooled = pool(replace(SYNTHETIC, critical=(1,)), MEMBERS, decimals=2, by_class=True)
    np.testing.assert_allclose(pooled.probabilities, [[0.5, 0.5], [0.7, 0.3]])
    # At ddof 0 the variance of 0.1, 0.2 and 0.6 is 0.14 / 3.
    np.testing.assert_allclose(
        pooled.by_class("c"), [[0, 0], [0.14 / 3 / 1.4, 0.14 / 3 / 0.6]]
    )


def test_a_users_learner_is_seeded_and_kept_to_one_thread():
    settings = (
        Recipe("mine", {}, classifier="lightgbm:LGBMClassifier")
        .learner.build(7)
        .get_params()
    )
    assert (settings["random_state"], settings["n_jobs"]) == (7, 1)


def test_a_users_learner_gives_what_the_same_one_of_ours_does():
    ours = Recipe("logistic", {"C": [0.01, 1]}, engine="stock", repeats=1)
    mine = replace(
        ours, model="mine", engine="fast", classifier=ours.learner.classifier
    )
    assert train_member(SYNTHETIC, mine, 0).equals(train_member(SYNTHETIC, ours, 0))
