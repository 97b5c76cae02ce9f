import numpy as np
import pandas as pd
import pytest
from scipy import stats

from deferlab import InputError
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data import cohorts
from deferlab.data.cohort_data import CohortData
from deferlab.data.dataset import Dataset
from deferlab.data.features import category_warnings
from deferlab.ensemble.recipe import Recipe
from deferlab.launch import preflight
from deferlab.model.training import fit_model
from deferlab.studies.imbalance.baseline import characteristics


def build_cohort(entry):
    return cohorts.build_cohort(Cohort(**entry))


def fit(entry):
    return fit_model(CohortData.read(Cohort(**entry)), [Recipe("logistic", {})])


def patients(n=60):
    rng = np.random.default_rng(0)
    columns = {
        "age": rng.normal(60, 10, n).round(1),
        "sex": rng.choice(["F", "M"], n),
        "died": np.arange(n) % 3 == 0,
    }
    return pd.DataFrame(columns)


@pytest.fixture
def entry(tmp_path):
    def entry(frame, **keys):
        frame.to_csv(tmp_path / "cohort.csv", index=False)
        outcome = {} if "time" in keys else {"outcome": "died"}
        return {"name": "mine", "file": str(tmp_path / "cohort.csv"), **outcome, **keys}

    return entry


def test_roles_codes_and_ids_survive_the_data_file(entry, tmp_path):
    frame = patients().assign(
        ID=[f"{k:03}" for k in range(60)],
        ward=np.arange(60) // 2,
        label=[0, 200, 210] * 20,
        stage=["1", "1.0", "2"] * 20,
        rare=[1] + [None] * 59,
        note="x",
    )
    keys = {
        "id": "id",
        "group": "ward",
        "drop": ["note"],
        "categorical": ["stage"],
        "tau": 0.2,
    }
    build_cohort(entry(frame, missing={"label": 0}, **keys)).write(
        tmp_path / "data.parquet"
    )
    dataset = Dataset.read(tmp_path / "data.parquet")
    assert list(dataset.features) == ["age", "sex", "label (feature)", "stage"]
    assert dataset.features.index[7] == "007"
    assert dataset.features["label (feature)"].isna().sum() == 20
    assert list(dataset.features["stage"].cat.categories) == ["1", "2"]
    assert (dataset.groups.tolist(), dataset.tau) == (frame["ward"].tolist(), 0.2)
    assert "Dropped as more than half missing: rare." in dataset.notes


def test_stored_numbers_are_read_as_the_same_numbers_in_text(entry, tmp_path):
    frame = patients().assign(
        half=[1.5, None] * 30,
        under_half=[1.5] * 29 + [None] * 31,
        coded=[-9, 200, 210] * 20,
        stage=[1, 2, 3] * 20,
        count=pd.array([1, 2, None] * 20, "Int64"),
    )
    frame.to_parquet(file := str(tmp_path / "cohort.parquet"))
    keys = entry(frame, missing={"coded": -9}, categorical=["stage"])
    stored = build_cohort(keys | {"file": file})
    written = build_cohort(keys)
    assert list(stored.features) == ["age", "sex", "half", "coded", "stage", "count"]
    pd.testing.assert_frame_equal(
        *(d.features.reset_index(drop=True) for d in (stored, written))
    )
    assert "Dropped as more than half missing: under_half." in stored.notes
    frame.assign(half=[np.inf, *range(59)]).to_parquet(file)
    with pytest.raises(InputError, match="column 'half'"):
        build_cohort(keys | {"file": file})


def test_categories_keep_their_usual_spelling_and_an_order_that_ignores_case(
    entry, tmp_path
):
    frame = patients().assign(stage=["iib", "IIb", "IIb", "ia", "III", "NA"] * 10)
    build_cohort(entry(frame)).write(tmp_path / "data.parquet")
    table = characteristics(Dataset.read(tmp_path / "data.parquet")).query(
        "feature == 'stage'"
    )
    assert table.dropna(subset="level")[["level", "total"]].to_numpy().tolist() == [
        ["ia", "10 (20.0%)"],
        ["IIb", "30 (60.0%)"],
        ["III", "10 (20.0%)"],
    ]


def test_classes_keep_their_spelling_and_critical_ones_match_in_any_case(entry):
    frame = patients().assign(
        died=["Suspect", "normal", "Normal", "Normal", "Pathologic"] * 12
    )
    dataset = build_cohort(entry(frame, critical=["PATHOLOGIC"]))
    assert (dataset.classes, dataset.critical) == (
        ("Normal", "Pathologic", "Suspect"),
        (1,),
    )


def test_those_censored_before_the_horizon_are_excluded_and_counted(entry):
    frame = pd.DataFrame(
        {"t": [5, 10, 11, 9, 10], "status": list("DDDCC"), "x": [1, 5, 2, 4, 3]}
    )
    keys = {
        "time": "t",
        "event": "status",
        "positive": "D",
        "horizon": 10,
        "censored": "drop",
    }
    dataset = build_cohort(entry(frame, **keys))
    assert dataset.label.tolist() == [1, 1, 0, 0]
    assert list(dataset.features) == ["x"]
    assert "1 of 5 rows were censored before 10, and excluded." in dataset.notes


def test_critical_classes_are_named_by_their_values(entry):
    dataset = build_cohort(
        entry(patients().assign(died=[10, 2, 1] * 20), critical=[2, 10])
    )
    assert (dataset.classes, dataset.critical) == (("1", "2", "10"), (1, 2))
    assert dataset.label[:3].tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    "leak",
    [
        lambda died: died * 10 + np.arange(60) % 7,
        lambda died: died.map({True: "morgue", False: "home"}),
        lambda died: np.where(died, np.nan, np.arange(60) % 7),
    ],
)
def test_a_feature_that_gives_the_outcome_away_gets_no_model_until_it_is_kept(
    entry, leak
):
    frame = patients().assign(later=lambda frame: leak(frame["died"]))
    (warning,) = preflight.check(resolve({"cohorts": [entry(frame)]}))[1]
    assert "later alone all but determines the outcome" in warning
    with pytest.raises(
        InputError, match=r"later alone .* under `drop`, or under `keep`"
    ):
        fit(entry(frame))
    assert not preflight.check(resolve({"cohorts": [entry(frame, keep=["Later"])]}))[1]
    assert "later" in [
        feature.name for feature in fit(entry(frame, keep=["later"])).schema
    ]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("serial", np.arange(120) * 7),
        ("serial", np.arange(120)[::-1] * 7),
        ("serial", np.random.default_rng(0).permutation(120) + 5000),
        ("Record No", np.random.default_rng(0).integers(10**6, size=120)),
    ],
)
def test_no_model_goes_by_a_column_that_looks_like_an_id(entry, name, values):
    with pytest.raises(InputError, match=f"{name} looks like an ID"):
        fit(entry(patients(120).assign(**{name: values})))


FOLLOW_UP = (
    "time futime FU_months follow-up N_Days OS.time days_to_death survival_days lenfol"
)
MEASUREMENTS = (
    "prothrombin_time days_since_onset years_smoked age_years time_of_day surgery_time"
)


@pytest.mark.parametrize("name", [*FOLLOW_UP.split(), *MEASUREMENTS.split()])
def test_a_time_of_follow_up_is_suspect_and_other_times_are_not(entry, name):
    dataset = build_cohort(entry(patients().assign(**{name: np.arange(60) % 11})))
    assert bool(dataset.suspects) == (name in FOLLOW_UP.split())


def test_copied_rows_are_refused_unless_an_earlier_archive_was_made_from_them(entry):
    frame = patients(120).assign(marker=np.random.default_rng(1).normal(size=120))
    cohorts = [entry(pd.concat([frame, frame[frame["died"]]]))]
    with pytest.raises(InputError, match="40 of the 160 rows are copies"):
        preflight.check(resolve({"cohorts": cohorts}))
    with pytest.raises(InputError, match="40 of the 160 rows are copies"):
        fit(cohorts[0])
    archived = Cohort.from_archive(cohorts[0]).definition
    (warning,) = preflight.check(resolve({"cohorts": [archived]}))[1]
    assert "are copies" in warning


@pytest.mark.parametrize(
    ("frame", "keys", "cause"),
    [
        (
            patients().assign(age=["<18"] + ["40"] * 59),
            {},
            "row 2, column 'age': '<18' is not a number",
        ),
        (
            patients().assign(age=["unknown"] * 40 + list(range(20))),
            {},
            "'unknown' is not a number",
        ),
        (patients().assign(code=[f"p{k}" for k in range(60)]), {}, "look like IDs"),
        (patients().assign(code=1), {"id": "code"}, "row 3.*repeated.*group"),
        (patients(), {"drop": ["agee"]}, "no column 'agee' .did you mean 'age'"),
        (patients(), {"drop": ["age", "sex"]}, "no feature columns"),
        (patients(), {"critical": ["maybe"]}, "critical must be some"),
        (patients(), {"file": "absent.csv"}, "cannot read absent.csv"),
        (patients().assign(died=0), {}, "classes with cases"),
        (
            patients(40).assign(died=[1, 1] + [0] * 38),
            {},
            "2 rows of class 'positive'.*at least 7",
        ),
        (
            patients().assign(
                ward=lambda frame: np.where(frame["died"], -1, np.arange(60))
            ),
            {"group": "ward"},
            "1 groups of class 'positive'.*at least 7",
        ),
        (
            patients(20_001),
            {},
            r"limit is 20,000: leave it out with `models: \[xgboost",
        ),
        (patients(100_001), {}, "limit is 100,000"),
        (
            patients(2100).assign(code=range(2100)),
            {"categorical": ["code"]},
            "limit is 2,000",
        ),
    ],
)
def test_a_bad_cohort_is_refused_before_training(entry, frame, keys, cause):
    config = resolve({"preset": "paper", "cohorts": [entry(frame, **keys)]})
    with pytest.raises(InputError, match=rf"cohorts\[0\] \(mine\).*{cause}"):
        preflight.check(config)


def test_columns_are_read_alike_however_many_there_are(entry, monkeypatch):
    frame = patients().assign(
        er=["+", "-"] * 30, dose=["1,5", "-", "2"] * 20, share="13%"
    )
    whole = build_cohort(entry(frame)).features
    assert whole.iloc[:2, 2:].fillna({"dose": 0}).to_numpy().tolist() == [
        ["+", 1.5, 0.13],
        ["-", 0, 0.13],
    ]
    monkeypatch.setattr("deferlab.files.table._BATCH_CELLS", 120)
    pd.testing.assert_frame_equal(build_cohort(entry(frame)).features, whole)


def test_table_a1(entry):
    frame = patients()
    table = characteristics(build_cohort(entry(frame))).set_index(["feature", "level"])
    died = frame[frame["died"]]
    lived = frame[~frame["died"]]
    quartiles = np.percentile(died["age"], [50, 25, 75])
    assert table.loc[("age", np.nan), "positive"] == "{:.1f} ({:.1f}, {:.1f})".format(
        *quartiles
    )
    assert (
        table.loc[("age", np.nan), "p"]
        == stats.mannwhitneyu(lived["age"], died["age"]).pvalue
    )
    women = (died["sex"] == "F").sum()
    assert table.loc[("sex", "F"), "positive"] == f"{women} ({5 * women}.0%)"
    crossed = stats.chi2_contingency(pd.crosstab(frame["sex"], frame["died"]))
    assert table.loc[("sex", np.nan), "p"] == pytest.approx(crossed.pvalue)


def test_table_a1_shows_no_small_level_and_leaves_none_to_be_worked_out(entry):
    frame = patients().assign(origin=["rare"] + ["few"] * 14 + ["many"] * 45)
    table = characteristics(build_cohort(entry(frame))).query("feature == 'origin'")
    assert table.dropna(subset="level")[["level", "total"]].to_numpy().tolist() == [
        ["many", "45 (75.0%)"],
        ["(levels not shown)", "15 (25.0%)"],
    ]
    assert table["p"].isna().all()


def test_categories_that_look_alike_draw_a_warning():
    features = pd.DataFrame({"sex": pd.Categorical(["male", "male.", "female"] * 4)})
    (warning,) = category_warnings(features)
    assert warning == "sex holds 'male', 'male.', which count as different categories."
