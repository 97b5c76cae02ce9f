"""A guess may refuse or warn. It never drops a patient or changes a value."""

import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from openpyxl import Workbook

from deferlab import InputError, decompose, find_cutoffs
from deferlab.commands.console import check_outputs
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import build_cohort
from deferlab.digests import code_digest
from deferlab.files.config_files import as_written
from deferlab.files.reading import read_table
from deferlab.files.writing import write_list
from deferlab.launch import preflight

RNG = np.random.default_rng(0)
WARD = pd.DataFrame(
    {"urea": RNG.normal(7, 2, 90).round(2), "ph": RNG.normal(7.4, 0.1, 90).round(3)}
)
WARD["died"] = np.arange(90) % 3 == 0


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text):
    Path("t.txt").write_text(text)
    return read_table("t.txt", ["p"], 99)


def entry(file, **keys):
    outcome = {} if "time" in keys else {"outcome": "died"}
    return Cohort.model_validate({"name": "a", "file": file, **outcome, **keys})


@pytest.mark.parametrize(
    "text",
    [
        "hip;age;p\nresurfacing;71;0,2\nTotal;64;0,35\n",
        "hip;age;p\nSubtotal;71;0,2\nrevision;;0,1\nhemi;80;0,7\n",
        "who\tp\nKL\t0.3\nMN\t0.1\nOP\t0.2\nsd\t0.95\n",
        "who,p\nCount,0.3\nSum,0.1\nMax,0.2\n",
        "fitness,p\naverage,0.2\npoor,0.3\npoor,0.1\naverage,0.2\n",
    ],
)
def test_a_patient_who_looks_like_a_summary_is_kept(text):
    table = read(text)
    assert (len(table.cells), table.notes) == (text.count("\n") - 1, ())


@pytest.mark.parametrize(
    "text",
    [
        "hip,p\nhemi,0.1\nrevision,0.2\ntotal,0.3\n",
        "bed,p\n1,0.1\n2,0.2\nTotal,0.9\n",
        "who,p\nA,0.1\nMean,0.7\nB,0.2\n",
    ],
)
def test_a_row_that_may_be_either_is_refused(text):
    with pytest.raises(InputError, match="may be a patient or a summary"):
        read(text)


def test_a_block_of_true_summaries_is_skipped():
    table = read("who;p\nA;10%\nB;20%\nC;60%\nMittelwert;30%\nSD;26,5%\nn;3\n")
    assert table.cells["who"].tolist() == list("ABC")


def test_numerals_in_a_config_are_as_written():
    text = "splits: 010\nresamples: 1_000\nrates: [0, 0.50]\ncohorts:\n"
    text += (
        "- {name: 007, file: f, outcome: y, positive: [2.20, 012], missing: {01: 00, "
        "b: 1:30}}"
    )
    Path("c.yaml").write_text(text)
    config = resolve(as_written(yaml.safe_load(text), ["c.yaml"]))
    assert (config.splits, config.resamples, config.rates) == (10, 1000, [0, 0.5])
    (cohort,) = config.cohorts
    assert (cohort.name, cohort.positive) == ("007", ["2.20", "012"])
    assert cohort.missing == {"01": ["00"], "b": ["1:30"]}
    assert as_written({"splits": 3}, ["c.yaml"]) == {"splits": 3}


@pytest.mark.parametrize("format_", ["stata", "parquet"])
def test_a_missing_code_in_single_precision(format_):
    table = WARD.assign(urea=WARD["urea"].mask(WARD.index < 4, -9.9).astype("float32"))
    getattr(table, f"to_{format_}")("ward")
    Path("ward").rename(name := f"ward.{'dta' if format_ == 'stata' else format_}")
    urea = build_cohort(entry(name, missing={"urea": -9.9})).features["urea"]
    assert urea.dropna().tolist() == WARD["urea"][4:].tolist()


def test_stata_labels_apply_only_to_a_wholly_labelled_column():
    table = pd.DataFrame({"sex": [1, 2, 9, 8], "bmi": [20, 31, 999, 25]})
    labels = {"sex": {1: "m", 2: "f", 8: "other", 9: "other"}, "bmi": {999: "refused"}}
    table.to_stata("t.dta", write_index=False, value_labels=labels)
    cells = read_table("t.dta", [], 9).cells
    assert cells.to_dict("list") == {
        "sex": ["m", "f", "other", "other"],
        "bmi": [20, 31, 999, 25],
    }


def test_a_formula_with_no_value_is_refused():
    workbook = Workbook()
    for row in (["who", "p"], ["A", 0.2], ["B", "=B2*2"]):
        workbook.active.append(row)
    workbook.save("t.xlsx")
    with pytest.raises(InputError, match="cell B3: its formula has no stored value"):
        read_table("t.xlsx", ["p"], 9)


def test_a_typed_file_keeps_its_types():
    columns = {
        "mrn": pa.array(["12", "345"]),
        "beds": pa.array([3, None], pa.int8()),
        "seen": pa.array([19000, None], pa.date32()),
        "smokes": pa.array([True, None]),
    }
    pq.write_table(pa.table(columns), "in.parquet")
    write_list(read_table("in.parquet", [], 9), {}, "out.parquet")
    found = pq.read_table("out.parquet")
    assert found.to_pylist() == pa.table(columns).to_pylist()
    assert found["beds"].type == pa.int8()


def test_rows_that_were_copied_to_balance_the_classes_are_counted():
    pd.concat([WARD, WARD[WARD["died"]]]).to_excel("ward.xlsx", index=False)
    (warning,) = build_cohort(entry("ward.xlsx")).warnings
    assert warning.startswith("30 of the 120 rows are copies")
    WARD.assign(urea=WARD["urea"] > 7, ph=WARD["ph"] > 7.4).to_csv(
        "ward.csv", index=False
    )
    assert not build_cohort(entry("ward.csv")).warnings


def test_an_outcome_label_that_only_the_external_rows_have_is_named():
    table = WARD.assign(died=np.where(WARD["died"], "MI", "none"), days=50)
    table.to_csv("ward.csv")
    table.replace({"MI": "infarct"}).to_parquet("other.parquet")
    keys = {"time": "days", "event": "died", "horizon": 50, "external": "other.parquet"}
    with pytest.raises(
        InputError, match=r"row 1, column 'died': development has no 'infarct'"
    ):
        CohortData.read(entry("ward.csv", positive="MI", **keys))
    with pytest.raises(InputError, match="nor its external rows have 'infract'"):
        CohortData.read(entry("ward.csv", positive=["MI", "infract"], **keys))
    cohort = entry("ward.csv", positive=["MI", "infarct"], **keys)
    assert CohortData.read(cohort).external.cases.outcome.label.sum() == 30
    assert build_cohort(cohort).label.sum() == 30


def test_classes_in_another_order_than_the_labels():
    label = RNG.choice(3, 300, p=[0.7, 0.2, 0.1])
    members = RNG.dirichlet([2, 2, 2], (4, 300)) / 2 + np.eye(3)[label] / 2
    with pytest.raises(
        InputError, match="if they are the classes 0, 2, 1, in that order"
    ):
        decompose(members[..., [0, 2, 1]], labels=label, resamples=1)
    assert not decompose(members, labels=label, resamples=1).advice.warnings


def test_a_package_above_a_plug_in_is_watched():
    Path("clinic_tools").mkdir()
    Path("clinic_tools/scores.py").write_text("import clinic_tools.other")
    digests = set()
    for value in (1, 2):
        Path("clinic_tools/__init__.py").write_text(f"CENTRE = {value}")
        digests.add(code_digest("clinic_tools.scores:gap"))
    assert len(digests) == 2


def test_no_spelling_of_the_inputs_path_overwrites_it():
    Path("in.tsv").touch()
    Path("link.tsv").symlink_to("in.tsv")
    for out in ("a/b/../../in.tsv", "new/../link.tsv"):
        with pytest.raises(InputError, match="is the input"):
            check_outputs([Path(out)], Path("in.tsv"))


def test_a_small_file_reserves_little_memory():
    tracemalloc.start()
    read("p\n0.1\n")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**8


def test_a_zip_from_the_finder():
    with zipfile.ZipFile("t.zip", "w") as file:
        for name in ("ward/", "ward/.DS_Store", "__MACOSX/ward/._t.csv", "ward/t.csv"):
            file.writestr(name, "" if name.endswith("/") else "p\n0.5\n")
    assert read_table("t.zip", ["p"], 9).numbers("p").tolist() == [0.5]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("$FL2@(#) SPSS DATA FILE\0", "is an SPSS file"),
        ("HEADER RECORD*******LIBRARY HEADER RECORD\0", "is a SAS transport file"),
        (
            f"p,letter\n0.1,{'x' * 140_000}\n",
            "row 2: a cell is longer than the limit of 131,072",
        ),
    ],
    ids=["SPSS", "SAS", "long cell"],
)
def test_what_cannot_be_read_is_named(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_limit_too_small_to_compute_with():
    with pytest.raises(InputError, match="too small"):
        find_cutoffs([0, 1], [0.1, 0.9], false_alarm=5e-324)


@pytest.mark.parametrize(
    ("config", "keys", "cause"),
    [
        (
            {"methods": [{"name": "flag_all", "score": "margin"}]},
            {},
            "already a method named",
        ),
        (
            {"methods": [{"name": "n", "score": "n_predictions"}]},
            {"external": "pooled/ward.csv"},
            "external rows have no n_predictions",
        ),
        ({"results": "."}, {}, "lies where the run writes its own pooled"),
        (
            {},
            {
                "outcome": None,
                "time": "urea",
                "event": "died",
                "horizon": 11,
                "censored": "drop",
            },
            r"less the \d+ rows that were censored before its horizon, has \d rows",
        ),
    ],
)
def test_what_would_fail_later_is_refused_before_any_job(config, keys, cause):
    Path("pooled").mkdir()
    WARD.to_csv("pooled/ward.csv")
    cohort = {"name": "a", "file": "pooled/ward.csv", "outcome": "died"} | keys
    with pytest.raises(InputError, match=cause):
        preflight.check(resolve(config | {"cohorts": [cohort]}))


def test_the_grid_is_checked_only_if_it_runs():
    WARD.to_csv("ward.csv")
    cohort = {"name": "a", "file": "ward.csv", "outcome": "died"}
    config = resolve({"calibration_folds": 18, "cohorts": [cohort]})
    assert preflight.check(config, with_grid=False)[1] == []
    with pytest.raises(InputError, match=r"grid\.n and grid\.prior"):
        preflight.check(config)
