import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from xgboost import XGBClassifier

from deferlab import InputError, SelectiveClassifier, defer, h_tau

X, Y = make_classification(6000, weights=[0.85], flip_y=0.02, random_state=0)
TRAIN, NEW = slice(2000), slice(2000, None)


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
    deferred, predicted = model.defer(X[NEW]), model.predict(X[NEW])
    assert (predicted == (model.predict_proba(X[NEW])[:, 1] >= model.tau_)).all()
    assert [deferred[predicted == k].mean() for k in (0, 1)] == pytest.approx([0.3, 0.3], abs=0.05)
    assert [model.defer(row[None])[0] for row in X[NEW][:30]] == deferred[:30].tolist()


def test_data_frames_text_labels_and_pipelines():
    frame = pd.DataFrame(X[:, :8]).add_prefix("x").assign(sex=["f", "m"] * 3000)
    outcome = pd.Series(np.where(Y, "progressor", "stable"))
    encoder = make_column_transformer((OneHotEncoder(), ["sex"]), remainder=StandardScaler())
    around = SelectiveClassifier(
        make_pipeline(encoder, LogisticRegression()), pos_label="progressor"
    )
    inside = make_pipeline(encoder, SelectiveClassifier(pos_label="progressor"))
    around.fit(frame, outcome, groups=np.arange(6000) // 3)
    inside.fit(frame, outcome)
    assert around.tau_ == Y.mean()
    assert (around.predict(frame) == inside.predict(frame)).all()
    assert (around.defer(frame) == inside[-1].defer(inside[:-1].transform(frame))).mean() > 0.95


def test_ties_that_defeat_the_rate_draw_a_warning():
    with pytest.warns(UserWarning, match="Tied scores make a queue defer 0%, not 30%"):
        SelectiveClassifier(DecisionTreeClassifier(random_state=0)).fit(X[TRAIN], Y[TRAIN])


def test_an_estimator_that_takes_only_0_and_1_predicts_the_users_labels():
    words = np.where(Y[TRAIN], "relapse", "remission")
    booster = XGBClassifier(n_estimators=5, n_jobs=1)
    model = SelectiveClassifier(booster, pos_label="relapse").fit(X[TRAIN], words)
    assert model.tau_ == Y[TRAIN].mean()
    assert (model.predict(X[NEW]) == np.where(Y[NEW], "relapse", "remission")).mean() > 0.8


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_a_class_of_one_patient_is_refused_with_the_counts(cv):
    patient = np.arange(48) // 4
    with pytest.raises(InputError, match="11 of class 0 and 1 of class 1"):
        SelectiveClassifier(cv=cv).fit(X[:48], (patient == 0).astype(int), groups=patient)


def test_limits_set_the_cutoffs_of_the_held_out_predictions():
    X, y = make_classification(600, weights=[0.8], flip_y=0.05, random_state=0)
    folds = StratifiedKFold(5)
    model = SelectiveClassifier(cv=folds, missed=0.1, false_alarm=0.05).fit(X, y)
    held_out = cross_val_predict(LogisticRegression(), X, y, cv=folds, method="predict_proba")[:, 1]
    # The binomial quantile is the first rank whose tail is past the risk of 0.025.
    ranks = binom.ppf(0.025, [(y == 1).sum(), (y == 0).sum()], [0.1, 0.05]).astype(int)
    low, high = np.sort(held_out[y == 1])[ranks[0] - 1], np.sort(held_out[y == 0])[-ranks[1]]
    assert (model.band_.low, model.band_.high, model.band_.approximate) == (low, high, True)

    p, deferred = model.predict_proba(X)[:, 1], model.defer(X)
    assert deferred.tolist() == ((low <= p) & (p <= high)).tolist()
    assert model.predict(X)[~deferred].tolist() == (p > high)[~deferred].tolist()
    with pytest.warns(UserWarning, match="No one is cleared: a limit of 1% needs 299 positive"):
        assert "clear" not in SelectiveClassifier(missed=0.01).fit(X, y).decide(X)
