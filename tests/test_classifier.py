import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import binom
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from xgboost import XGBClassifier

from deferlab import InputError, SelectiveClassifier, defer, h_tau

X, Y = make_classification(6000, weights=[0.85], flip_y=0.02, random_state=0)
TRAIN = slice(2000)
NEW = slice(2000, None)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([SelectiveClassifier()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_the_cutoffs_defer_what_ccr_defers_of_the_held_out_predictions():
    model = SelectiveClassifier(rate=(0.2, 0.5), cv=KFold(4)).fit(X[TRAIN], Y[TRAIN])
    p = cross_val_predict(
        LogisticRegression(), X[TRAIN], Y[TRAIN], cv=KFold(4), method="predict_proba"
    )[:, 1]
    tau = Y[TRAIN].mean()
    assert model.tau_ == tau
    above = h_tau(p, tau) > model.cutoffs_[(p >= tau).astype(int)]
    assert (above == defer(p, tau, (0.2, 0.5))).all()


@pytest.mark.parametrize("estimator", [None, LinearSVC()])
def test_new_patients_are_deferred_at_the_rate_and_one_at_a_time(estimator):
    model = SelectiveClassifier(estimator).fit(X[TRAIN], Y[TRAIN])
    deferred = model.defer(X[NEW])
    predicted = model.predict(X[NEW])
    assert (predicted == (model.predict_proba(X[NEW])[:, 1] >= model.tau_)).all()
    assert [deferred[predicted == k].mean() for k in (0, 1)] == pytest.approx(
        [0.3, 0.3], abs=0.05
    )
    assert [model.defer(row[None])[0] for row in X[NEW][:30]] == deferred[:30].tolist()


def test_data_frames_text_labels_and_pipelines():
    frame = pd.DataFrame(X[:, :8]).add_prefix("x").assign(sex=["f", "m"] * 3000)
    outcome = pd.Series(np.where(Y, "progressor", "stable"))
    encoder = make_column_transformer(
        (OneHotEncoder(), ["sex"]), remainder=StandardScaler()
    )
    around = SelectiveClassifier(
        make_pipeline(encoder, LogisticRegression()), pos_label="progressor"
    )
    inside = make_pipeline(encoder, SelectiveClassifier(pos_label="progressor"))
    around.fit(frame, outcome, groups=np.arange(6000) // 3)
    inside.fit(frame, outcome)
    assert around.tau_ == Y.mean()
    assert (around.predict(frame) == inside.predict(frame)).all()
    assert (
        around.defer(frame) == inside[-1].defer(inside[:-1].transform(frame))
    ).mean() > 0.95


def test_ties_that_defeat_the_rate_draw_a_warning():
    with pytest.warns(UserWarning, match="Tied scores make a queue defer 0%, not 30%"):
        SelectiveClassifier(DecisionTreeClassifier(random_state=0)).fit(
            X[TRAIN], Y[TRAIN]
        )


def test_an_estimator_that_takes_only_0_and_1_predicts_the_users_labels():
    words = np.where(Y[TRAIN], "relapse", "remission")
    booster = XGBClassifier(n_estimators=5, n_jobs=1)
    model = SelectiveClassifier(booster, pos_label="relapse").fit(X[TRAIN], words)
    assert model.tau_ == Y[TRAIN].mean()
    assert (
        model.predict(X[NEW]) == np.where(Y[NEW], "relapse", "remission")
    ).mean() > 0.8


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_a_class_of_one_patient_is_refused_with_the_counts(cv):
    patient = np.arange(48) // 4
    with pytest.raises(InputError, match="11 of class 0 and 1 of class 1"):
        SelectiveClassifier(cv=cv).fit(
            X[:48], (patient == 0).astype(int), groups=patient
        )


class Recorder(LogisticRegression):
    """Remembers the last column of the rows that it trained on, and ignores that
    column.
    """

    def fit(self, X, y):
        self.seen_ = set(X[:, -1])
        return super().fit(X[:, :-1], y)

    def predict_proba(self, X):
        return super().predict_proba(X[:, :-1])


@pytest.mark.parametrize("rows_each", [1, 3])
def test_limits_set_the_cutoffs_on_a_third_that_training_never_saw(rows_each):
    patient = np.arange(900).repeat(rows_each)
    y = (patient < 300).astype(int)
    X = np.c_[np.random.default_rng(0).normal(size=len(y)) + y, patient]
    model = SelectiveClassifier(Recorder(), missed=0.1, false_alarm=0.05).fit(
        X, y, patient
    )
    is_held = ~np.isin(patient, list(model.estimator_.seen_))
    p = model.predict_proba(X)[:, 1]
    held = pd.Series(p[is_held]).groupby([y[is_held], patient[is_held]])
    assert (len(held.min()[1]), len(held.max()[0])) == (99, 198)
    # The binomial quantile is the first rank whose tail is past the risk of 0.025.
    ranks = binom.ppf(0.025, [99, 198], [0.1, 0.05]).astype(int)
    low = np.sort(held.min()[1])[ranks[0] - 1]
    high = np.sort(held.max()[0])[-ranks[1]]
    assert (model.band_.low, model.band_.high) == pytest.approx((low, high))

    deferred = model.defer(X)
    assert deferred.tolist() == ((low <= p) & (p <= high)).tolist()
    assert model.predict(X)[~deferred].tolist() == (p > high)[~deferred].tolist()


def test_too_few_positives_clear_no_one():
    with pytest.warns(
        UserWarning, match="No one is cleared: a limit of 1% needs 299 positive"
    ):
        assert "clear" not in SelectiveClassifier(missed=0.01).fit(
            X[TRAIN], Y[TRAIN]
        ).decide(X)


@pytest.mark.parametrize(
    "container", [np.array, pd.DataFrame, csr_array, np.ndarray.tolist]
)
def test_limits_refuse_copied_rows_unless_groups_join_them(container):
    copies = container(X[:700].repeat(4, axis=0))
    model = SelectiveClassifier(missed=0.1)
    with pytest.raises(InputError, match="2,100 of the 2,800 rows are copies"):
        model.fit(copies, Y[:700].repeat(4))
    model.fit(copies, Y[:700].repeat(4), groups=np.arange(700).repeat(4))
    assert model.band_.basis.positives == round(0.33 * Y[:700].sum())


@pytest.mark.slow
def test_the_limit_holds_for_a_model_that_memorises_repeated_patients():
    """A true rate of 5% gives over 11 failures in 100 less than once in a hundred."""
    failures = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        y = np.arange(500) < 150
        features = rng.normal(size=(500, 3)) + 0.5 * y[:, None]
        forest = ExtraTreesClassifier(10, min_samples_leaf=3, random_state=0)
        model = SelectiveClassifier(forest, missed=0.1)
        model.fit(
            features.repeat(4, axis=0), y.repeat(4), groups=np.arange(500).repeat(4)
        )
        failures += (
            model.decide(rng.normal(size=(5000, 3)) + 0.5) == "clear"
        ).mean() > 0.1
    assert failures <= 11


def test_both_columns_of_probabilities_are_refused():
    model = SelectiveClassifier(missed=0.1).fit(X[TRAIN], Y[TRAIN])
    with pytest.raises(InputError, match="give only the positive class's probability"):
        model.band_.decide(model.predict_proba(X[:2]))
