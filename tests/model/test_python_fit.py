"""`deferlab.fit`, with the ensemble and with a user's own estimator."""

import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

import deferlab
from deferlab import InputError, load_model
from deferlab.locations import WORKFLOW
from deferlab.model.fitted_model import FittedModel

pytestmark = pytest.mark.filterwarnings(
    "ignore:Missing cells", "ignore:The model does not know"
)
LIMITS = {"missed": 0.1, "false_alarm": 0.25}


def patients(n=900, seed=0):
    rng = np.random.default_rng(seed)
    died = np.arange(n) % 4 == 0
    return pd.DataFrame(
        {
            "marker": rng.normal(size=n) + 1.5 * died,
            "age": np.where(rng.random(n) < 0.1, np.nan, rng.normal(60, 9, n)),
            "ward": rng.choice(["General", "ICU"], n),
            "grade": pd.Categorical(rng.choice([1, 2, 3], n)),
            "smoker": rng.random(n) < 0.3 + 0.2 * died,
            "died": died,
        }
    )


NUMBERS = patients()[["marker", "age", "died"]]


def encoded(learner):
    encoding = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include=["str", "category"])),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["marker", "age"]),
        remainder="passthrough",
    )
    return make_pipeline(encoding, learner)


def test_an_estimator_gets_the_columns_as_the_user_had_them():
    seen = []

    def look(frame):
        seen.append(frame)
        return frame[["marker"]]

    table = patients()
    deferlab.fit(
        table,
        "died",
        estimator=make_pipeline(FunctionTransformer(look), LogisticRegression()),
    )
    given = seen[0].sort_values("marker", ignore_index=True)
    pd.testing.assert_frame_equal(
        given, table.drop(columns="died").sort_values("marker", ignore_index=True)
    )


@pytest.mark.parametrize(
    "estimator",
    [
        encoded(LogisticRegression()),
        encoded(LinearSVC()),
        encoded(
            RandomForestClassifier(10, min_samples_leaf=10, class_weight="balanced")
        ),
    ],
    ids=lambda estimator: type(estimator[-1]).__name__,
)
def test_a_usual_pipeline_is_seeded_and_opens_without_further_trust(
    estimator, tmp_path
):
    model = deferlab.fit(patients(), "died", **LIMITS, estimator=estimator)
    again = deferlab.fit(patients()[::-1], "died", **LIMITS, estimator=estimator)
    assert again.id == model.id
    assert not hasattr(estimator[-1], "classes_")
    model.save(tmp_path / "own.model")
    new = patients(200, seed=1)
    pd.testing.assert_frame_equal(
        load_model(tmp_path / "own.model").predict(new), model.predict(new)
    )


def test_what_an_estimator_never_met_goes_to_review_and_does_not_crash_it():
    model = deferlab.fit(
        patients(), "died", **LIMITS, estimator=encoded(LogisticRegression())
    )
    low = patients(3, seed=1).assign(marker=-1.5, age=60.0, smoker=False, ward="ICU")
    low.loc[1, "ward"] = "Day clinic"
    low.loc[2, "ward"] = None
    with pytest.warns(UserWarning, match="which training never saw"):
        assert model.predict(low)["decision"].tolist() == ["clear", "review", "review"]


@pytest.mark.parametrize(
    ("steps", "named"),
    [
        (
            [("fill", KNNImputer()), ("model", LogisticRegression())],
            r"'fill' \(KNNImputer\)",
        ),
        ([("fill", SimpleImputer()), ("kernel", SVC())], r"'kernel' \(SVC\)"),
        (
            [
                ("fill", SimpleImputer()),
                ("near", CalibratedClassifierCV(KNeighborsClassifier())),
            ],
            r"'near' \(KNeighborsClassifier\)",
        ),
        (
            [
                ("both", make_column_transformer((KNNImputer(), ["age"]))),
                ("m", LogisticRegression()),
            ],
            r"'knnimputer' \(KNNImputer\)",
        ),
        (
            [
                ("fill", SimpleImputer()),
                ("bags", RandomForestClassifier(30, oob_score=True)),
            ],
            r"'bags' \(RandomForestClassifier\)",
        ),
    ],
)
def test_a_step_that_keeps_patients_is_named_and_nothing_is_saved(
    steps, named, tmp_path
):
    model = deferlab.fit(NUMBERS, "died", **LIMITS, estimator=Pipeline(steps))
    with pytest.raises(
        InputError, match=f"the step {named} keeps the training patients"
    ):
        model.save(tmp_path / "own.model")
    assert not list(tmp_path.iterdir())


def test_a_pipeline_that_could_not_be_opened_again_is_not_saved(tmp_path):
    steps = FunctionTransformer(lambda frame: frame.fillna(60)), LogisticRegression()
    model = deferlab.fit(NUMBERS, "died", estimator=make_pipeline(*steps))
    with pytest.raises(InputError, match="cannot be a lambda"):
        model.save(tmp_path / "own.model")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"estimator": LinearRegression()}, "must be a classifier"),
        (
            {"estimator": LogisticRegression},
            "must be a scikit-learn classifier or pipeline",
        ),
        (
            {"estimator": LogisticRegression()},
            "your estimator failed on the features 'marker'",
        ),
        (
            {
                "estimator": FrozenEstimator(
                    LogisticRegression().fit([[0], [1]], [0, 1])
                )
            },
            "frozen",
        ),
        ({"missed": 10}, "between 0 and 1, but is 10"),
        ({"by": "ward"}, "give a limit"),
        ({"id": "mrn"}, "has no column 'mrn'"),
        ({"external": "west"}, "external must be a DataFrame, or one column"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        deferlab.fit(patients(), "died", **options)


def test_a_broken_limit_draws_a_warning_and_the_model_makes_no_list():
    elsewhere = patients(600, seed=1).assign(marker=lambda table: table["marker"] - 1.5)
    estimator = encoded(LogisticRegression())
    with pytest.warns(UserWarning, match="external") as caught:
        model = deferlab.fit(
            patients(), "died", **LIMITS, external=elsewhere, estimator=estimator
        )
    assert "broke its limit on the missed" in str(caught[-1].message)
    assert "With 95% confidence" not in repr(model)
    with pytest.raises(InputError, match="makes no list"):
        model.predict(elsewhere)


def test_only_a_model_that_was_just_fitted_has_a_page(tmp_path):
    model = deferlab.fit(patients(), "died", **LIMITS, name="<Wards>")
    model.report(tmp_path / "page.html")
    assert "The rule for &lt;Wards&gt;" in (tmp_path / "page.html").read_text()
    model.save(tmp_path / "wards.model")
    opened = load_model(tmp_path / "wards.model")
    with pytest.raises(InputError, match="needs the cohort"):
        opened.report(tmp_path / "page.html")
    for each in (model, opened):
        assert "Clear below" in repr(each)
        assert "at most 10% of the positives are cleared" in each._repr_html_()
        assert "<Wards>" not in each._repr_html_()


def test_reasons_cost_one_prediction_for_each_feature(monkeypatch):
    model = deferlab.fit(
        patients(), "died", **LIMITS, estimator=encoded(LogisticRegression())
    )
    calls = []
    predict = FittedModel.probabilities
    monkeypatch.setattr(
        FittedModel,
        "probabilities",
        lambda self, rows: calls.append(rows) or predict(self, rows),
    )
    listed = model.predict(patients(200, seed=1), reasons=True)
    assert len(calls) == 5 + 1
    assert (
        listed["deferlab_reasons"][listed["decision"] == "flag"]
        .str.contains("marker")
        .all()
    )


@pytest.mark.parametrize(
    ("name", "values", "is_refused"),
    [
        ("sample_yr", [95, 96, 97], True),
        ("Year of surgery", [1, 2, 3], True),
        ("AdmissionDate", [45000, 45001, 45300], True),
        ("dxyear", [2001, 2005, 2010], True),
        ("date", ["2020-01-01", "2020-02-01", "2020-03-01"], True),
        ("pack_years", [0, 10, 40], False),
        ("age_yr", [40, 60, 80], False),
        ("visits_last_year", [0, 1, 5], False),
        ("candidate", [0, 1, 1], False),
    ],
)
def test_a_date_is_no_feature_until_it_is_kept(name, values, is_refused):
    table = NUMBERS.assign(**{name: values * 300})
    first = make_pipeline(
        make_column_transformer(("passthrough", ["marker"])), LogisticRegression()
    )
    if is_refused:
        with pytest.raises(InputError, match=f"{name} is named for a date or a year"):
            deferlab.fit(table, "died", estimator=first)
    model = deferlab.fit(table, "died", estimator=first, keep=[name] * is_refused)
    assert model.schema[-1].name == name


@pytest.mark.slow
@pytest.mark.parametrize("case", ["a weak model", "repeated patients, and a forest"])
def test_an_estimators_limits_hold_and_the_pages_interval_covers(case):
    found = runpy.run_path(WORKFLOW / "benchmarks/own_estimator.py")["simulate"](
        case, 200
    )
    assert found["someone is cleared"] > 0.9
    # 0.95, less three standard errors of 200 runs.
    assert found["both limits held"] >= 0.904
    assert 0.904 <= found["the interval covered"] < 1
