"""One table, saved in every format and spelling, gives one list or a refusal that says
why.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deferlab import InputError, load_model
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import build_cohort
from deferlab.ensemble.recipe import Recipe
from deferlab.files.reading import read_table
from deferlab.model.model_file import save_model
from deferlab.model.training import fit_model

FORMATS = [
    "csv",
    "semicolons",
    "tsv",
    "bars",
    "utf-16",
    "csv.gz",
    "zip",
    "xlsx",
    "parquet",
    "dta",
]
TRUTHS = [("no", "yes"), ("N", "Y"), ("FALSE", "TRUE"), (0, 1), (False, True)]


def patients(n, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "operation": rng.choice(["total", "subtotal", "SD", "wedge"], n),
            "mrn": [f"{k:04}" for k in rng.permutation(n)],
            "bilirubin": rng.lognormal(2.5, 0.9, n).round(1),
            "ejection": rng.integers(0, 80, n),
            "diabetes": rng.integers(0, 2, n),
            "risk": rng.integers(1, 99, n) / 100,
        }
    )
    table["bilirubin"] = table["bilirubin"].mask(rng.random(n) < 0.1)
    return table.assign(
        died=(rng.random(n) < 0.2 + 0.4 * table["diabetes"]).astype(int)
    )


def spelt(table, truth):
    return table.assign(
        **{c: table[c].map(dict(enumerate(truth))) for c in ("diabetes", "died")}
    )


def saved(table, kind, rng):
    """In a random order of columns, after the first, and with random spellings."""
    table = spelt(table, TRUTHS[rng.integers(len(TRUTHS))])
    table = table[["operation", *rng.permutation(table.columns[1:])]]
    table = table.rename(columns=[str, str.upper, str.title][rng.integers(3)])
    if kind in ("parquet", "dta"):
        table = table.astype(
            dict.fromkeys(table.select_dtypes(float), rng.choice(["f4", "f8"]))
        )
    if kind in ("xlsx", "parquet", "dta"):
        writer = {
            "xlsx": table.to_excel,
            "parquet": table.to_parquet,
            "dta": table.to_stata,
        }[kind]
        writer(
            name := f"in.{kind}", **{"write_index" if kind == "dta" else "index": False}
        )
        return name
    options = {
        "semicolons": {"sep": ";", "decimal": ","},
        "tsv": {"sep": "\t"},
        "bars": {"sep": "|", "quoting": 1},
        "utf-16": {"encoding": "utf-16"},
    }.get(kind, {})
    name = f"in.{kind}" if kind in ("csv.gz", "zip") else "in.csv"
    blank = rng.choice(["", "NA", "."])
    ending = rng.choice(["\n", "\r\n"])
    table.to_csv(
        name, index=False, na_rep=str(blank), lineterminator=str(ending), **options
    )
    return name


def entry(file):
    return Cohort(name="a", file=str(file), outcome="died", id="mrn", drop=["risk"])


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any_file")
    spelt(patients(400, 0), TRUTHS[0]).to_csv(folder / "past.csv", index=False)
    cohort = entry(folder / "past.csv")
    save_model(
        fit_model(CohortData.read(cohort), [Recipe("logistic", {})]), folder / "m"
    )
    return folder / "m"


@pytest.mark.filterwarnings("ignore:Missing cells")
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("kind", FORMATS)
def test_the_same_patients_ids_and_risks(run, stored, kind, seed):
    shutil.copy(stored, "m")
    table = patients([4, 25, 60][seed - 1], seed)
    file = saved(table, kind, np.random.default_rng([seed, FORMATS.index(kind)]))
    before = Path(file).read_bytes()

    assert run(f"predict m {file} --out list.parquet")[0] == 0
    listed = read_table("list.parquet", [], 99)
    assert listed.text("mrn").tolist() == table["mrn"].tolist()
    expected = load_model("m").predict(spelt(table, TRUTHS[0]))["probability"]
    assert listed.numbers("probability").tolist() == pytest.approx(
        expected.tolist(), abs=1e-12
    )

    assert (
        run(f"triage {file} --probability risk --tau 0.3 --capacity 2 --out list.xlsx")[
            0
        ]
        == 0
    )
    listed = read_table("list.xlsx", ["mrn"], 99)
    assert listed.text("mrn").tolist() == table["mrn"].tolist()
    assert listed.numbers("risk").tolist() == table["risk"].tolist()

    if table["died"].nunique() == 2:
        cohort = build_cohort(entry(file))
        assert cohort.features.index.tolist() == table["mrn"].tolist()
        assert cohort.label.tolist() == table["died"].tolist()
        bilirubin = cohort.features.rename(columns=str.lower)["bilirubin"]
        np.testing.assert_array_equal(bilirubin, table["bilirubin"])
    assert Path(file).read_bytes() == before


NEW = spelt(patients(50, 9), TRUTHS[0]).dropna()


@pytest.mark.parametrize(
    ("column", "values", "rows"),
    [
        ("bilirubin", NEW["bilirubin"] / 17.1, 50),
        ("ejection", NEW["ejection"] / 100, 50),
        ("ejection", 0, 20),
    ],
)
def test_another_unit_is_refused_with_both_ranges(stored, column, values, rows):
    with pytest.raises(
        InputError, match=rf"{column}.* runs from .* in the cohort from [\d.]+ to"
    ):
        load_model(stored).predict(NEW.assign(**{column: values})[:rows])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"ejection": "55 %"},
            "'55 %' has a % sign, and training had plain numbers from 0 to 79",
        ),
        ({"operation": "lobectomy"}, "It holds 'lobectomy', and training saw only"),
        ({"operation": "#REF!"}, "is a formula's error"),
    ],
)
def test_what_cannot_be_read_as_the_cohort_was_is_refused(stored, change, cause):
    with pytest.raises(InputError, match=cause):
        load_model(stored).predict(NEW.assign(**change))


def test_codes_of_1_and_2_are_not_taken_for_yes_and_no(stored):
    with pytest.raises(InputError, match=r"'diabetes' is unlike.* It holds"):
        load_model(stored).predict(NEW.assign(diabetes=np.resize([1, 2], len(NEW))))


def test_percentages_above_100_are_read_as_in_training(tmp_path):
    table = patients(200, 0).dropna()
    table.assign(ejection=(2 * table["ejection"]).astype(str) + "%").to_csv(
        tmp_path / "past.csv"
    )
    cohort = entry(tmp_path / "past.csv")
    model = fit_model(CohortData.read(cohort), [Recipe("logistic", {})])
    # The cohort's diabetes was a number, 0 or 1.
    signed = NEW.assign(ejection="120%")[:3]
    plain = NEW.assign(ejection=1.2)[:3]
    plain["diabetes"] = (plain["diabetes"] == "yes").astype(int)
    pd.testing.assert_frame_equal(model.predict(signed), model.predict(plain))
