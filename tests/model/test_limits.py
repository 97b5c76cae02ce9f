"""A cohort's `limits`: who is held back, the order of rows, and whether the guarantee
holds.
"""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from deferlab import InputError, load_cutoffs, load_model
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import build_cohort
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.recipe import Recipe
from deferlab.launch import preflight
from deferlab.locations import WORKFLOW
from deferlab.model.external_rows import predict_external
from deferlab.model.kept_copies import save_and_keep
from deferlab.model.model_file import save_model
from deferlab.model.training import fit_model

RNG = np.random.default_rng(1)
N = 600
pytestmark = pytest.mark.filterwarnings("ignore:Missing cells")
PATIENTS = pd.DataFrame(
    {
        "patient": [f"P{k:04}" for k in range(N)],
        "age": RNG.normal(60, 10, N).round(1),
        "marker": RNG.normal(size=N).round(3),
        "sex": np.tile(["Male", "male", "female"], N // 3),
        "died": np.repeat([1, 0], [150, 450]),
        "site": RNG.choice(["north", "south", "west"], N),
    }
)
PATIENTS["marker"] += PATIENTS["died"]
PATIENTS["age"] = PATIENTS["age"].mask(RNG.random(N) < 0.05)
VISITS = PATIENTS.loc[PATIENTS.index.repeat(RNG.integers(1, 4, N))]
VISITS = VISITS.assign(
    marker=VISITS["marker"] + RNG.normal(0, 0.1, len(VISITS)).round(3)
)
LIMITS = {"missed": 0.1, "false_alarm": 0.25}
RECIPES = [
    Recipe("logistic", {}),
    Recipe("random_forest", {"n_estimators": 5}, engine="stock"),
]


@pytest.fixture
def keys(tmp_path):
    def keys(table=PATIENTS, **changes):
        table.to_csv(tmp_path / "cohort.csv", index=False)
        file = str(tmp_path / "cohort.csv")
        usual = {
            "name": "c",
            "file": file,
            "outcome": "died",
            "drop": ["patient"],
            "limits": LIMITS,
        }
        return usual | changes

    return keys


def fitted(keys):
    return fit_model(CohortData.read(Cohort.model_validate(keys)), RECIPES)


@pytest.mark.parametrize(
    ("table", "changes"),
    [
        (PATIENTS, {"limits": None}),
        (PATIENTS, {"id": "patient", "external": {"column": "site", "values": "west"}}),
        (
            PATIENTS.assign(age=PATIENTS["age"] > 60, marker=PATIENTS["marker"] > 0),
            {"id": "patient"},
        ),
        (VISITS, {"group": "patient"}),
        (
            PATIENTS.assign(age=PATIENTS["age"] > 60, marker=PATIENTS["marker"] > 0),
            {"drop": ["patient", "sex"], "limits": {"missed": 0.3, "by": "sex"}},
        ),
    ],
)
def test_any_order_of_rows_gives_the_same_file(keys, table, changes, tmp_path):
    files = set()
    for rows in (
        table,
        table.sort_values("marker"),
        table.sample(frac=1, random_state=0),
    ):
        save_model(fitted(keys(rows, **changes)), tmp_path / "m.model")
        files.add((tmp_path / "m.model").read_bytes())
    assert len(files) == 1


def test_a_sorted_file_gives_calibrated_risks(keys):
    model = fitted(keys(PATIENTS.sort_values("marker"), limits=None))
    risk = model.predict(PATIENTS.dropna())["probability"]
    assert risk.mean() == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    ("table", "changes"), [(PATIENTS, {}), (VISITS, {"group": "patient"})]
)
def test_a_share_of_each_outcome_is_held_back_and_sets_the_cutoffs(
    keys, table, changes
):
    model = fitted(keys(table, limits=LIMITS | {"share": 0.4}, **changes))
    assert (model.cutoffs.basis.positives, model.cutoffs.basis.negatives) == (60, 180)
    assert model.trained_on == (360, 90, 270)
    with pytest.warns(
        UserWarning, match="no guarantee, because the model was trained on"
    ):
        listed = model.predict(table).assign(
            died=table["died"], patient=table["patient"]
        )
    listed["trained"] = listed["deferlab_note"].str.startswith("training row")
    assert listed.groupby("patient")["trained"].nunique().max() == 1
    # Of 60 positives the second lowest, and of 180 negatives the 34th highest.
    assert binom.cdf(1, 60, 0.1) <= 0.025 < binom.cdf(2, 60, 0.1)
    assert binom.cdf(33, 180, 0.25) <= 0.025 < binom.cdf(34, 180, 0.25)
    held = listed[~listed["trained"]].groupby(["died", "patient"])["probability"]
    assert model.cutoffs.low == pytest.approx(np.sort(held.min()[1])[1])
    assert model.cutoffs.high == pytest.approx(np.sort(held.max()[0])[-34])


@pytest.mark.parametrize("kind", ["sorted", "binary", "grouped"])
@pytest.mark.slow
def test_both_limits_hold_for_new_patients(kind):
    """A true rate of 95% gives fewer than 44 of 50 about once in a hundred."""
    simulate = runpy.run_path(WORKFLOW / "benchmarks/guarantee.py")["simulate"]
    found = simulate(kind, 120, 50, ["logistic"])
    assert found["both_held"] >= 44 / 50
    assert found["exit_closed"] == 0


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (VISITS, "'patient' looks like an ID, and has 600 values"),
        (
            pd.concat([PATIENTS] * 3).assign(patient=range(3 * N)),
            "1,200 of the 1,800 rows are copies",
        ),
        (
            pd.concat([PATIENTS, PATIENTS[:90]]).assign(patient=range(690)),
            "90 of the 690 rows",
        ),
    ],
)
def test_repeated_patients_need_a_group(keys, table, cause):
    with pytest.raises(InputError, match=f"{cause}.*as `group`"):
        build_cohort(Cohort.model_validate(keys(table)))


def test_too_few_held_back_is_said_before_training(keys):
    def check(share):
        return preflight.check(
            resolve({"cohorts": [keys(limits=LIMITS | {"share": share})]})
        )[1]

    assert not check(0.24)
    assert "needs 36 positive patients, and there are 30" in check(0.2)[0]
    with pytest.raises(
        InputError, match=r"too few positive .* holds back 148 of the 150"
    ):
        check(0.99)


def test_limits_by_a_column_that_is_no_feature(keys):
    entry = keys(drop=["patient", "sex"], limits={"missed": 0.15, "by": "SEX"})
    (warning,) = preflight.check(resolve({"cohorts": [entry]}))[1]
    # 0.85 to the 23rd is the first power below 0.025, and a third of 50 women is held
    # back.
    assert "Where SEX is female, no one is cleared: a limit of 15% needs 23" in warning
    new = pd.DataFrame(
        {"age": 50, "marker": -2, "site": "west", "sex": ["MALE", "female", None]}
    )
    with pytest.warns(UserWarning, match="1 patients go to review"):
        assert fitted(entry).predict(new)["decision"].tolist() == [
            "clear",
            "review",
            "review",
        ]
    mixed = keys(
        VISITS.assign(sex=np.arange(len(VISITS)) % 2),
        group="patient",
        limits=entry["limits"],
    )
    with pytest.raises(InputError, match="one level for each patient"):
        preflight.check(resolve({"cohorts": [mixed]}))


@pytest.mark.parametrize("seed", range(5))
def test_each_level_and_outcome_gives_its_share(keys, seed):
    rng = np.random.default_rng(seed)
    table = PATIENTS.assign(marker=rng.normal(size=N))
    model = fitted(keys(table, limits=LIMITS | {"by": "sex"}))
    # Of 50 and 150 women, and of 100 and 300 men, 0.33 rounded to even.
    counts = {
        name: (pair.basis.positives, pair.basis.negatives)
        for name, pair in model.cutoffs.levels.items()
    }
    assert counts == {"female": (16, 50), "Male": (33, 99)}


def test_external_rows_that_trained_the_model_are_marked(keys):
    entry = keys(limits=None, external=keys()["file"])
    assert (
        predict_external(fitted(entry), CohortData.read(Cohort.model_validate(entry)))
        .scores["trained_on"]
        .all()
    )


def test_patients_who_are_alike_by_chance_are_not_marked(keys):
    binary = PATIENTS.assign(age=PATIENTS["age"] > 60, marker=PATIENTS["marker"] > 0)
    model = fitted(keys(binary[::2], limits=LIMITS | {"share": 0.5}, id="patient"))
    # The next file numbers its patients as the cohort did.
    listed = model.predict(
        binary[1::2].assign(patient=binary["patient"][::2].to_numpy())
    )
    assert set(listed["deferlab_note"]) == {""}
    assert listed.attrs["promise"].startswith("With 95% confidence")


def test_other_limits_do_not_replace_a_kept_model(keys, tmp_path):
    path = tmp_path / "c.model"
    kept = []
    for missed in (0.1, 0.2, 0.1):
        model = fitted(keys(limits={"missed": missed}))
        kept.append(save_and_keep(model, path))
    assert kept[0] == kept[2] == tmp_path / f"c.{model.id}.model"
    assert [load_cutoffs(each).asked.missed for each in kept] == [0.1, 0.2, 0.1]
    assert load_model(path).cutoffs == load_model(kept[0]).cutoffs == model.cutoffs


@pytest.mark.parametrize(
    "earlier", ["0.2.0/clinic.model", "format_2/clinic.model", "0.2.0/list.csv"]
)
def test_whatever_a_new_model_would_replace_is_kept_first(keys, earlier, tmp_path):
    content = (WORKFLOW / "tests/compat" / earlier).read_bytes()
    (tmp_path / "c.model").write_bytes(content)
    save_and_keep(fitted(keys()), tmp_path / "c.model")
    assert content in [path.read_bytes() for path in tmp_path.glob("c.*.model")]


def test_an_archive_ignores_limits_and_confirmed_features():
    config = resolve({"preset": "paper"})
    trace = config.cohorts[0].model_dump(exclude_defaults=True)
    archive = Archive(WORKFLOW / "resources/archive/paper")
    archive.check(
        config.training(), {"TRACE": trace | {"limits": LIMITS, "keep": ["age"]}}
    )
    with pytest.raises(InputError, match="does not hold 'TRACE'"):
        archive.check(config.training(), {"TRACE": trace | {"horizon": 1}})
