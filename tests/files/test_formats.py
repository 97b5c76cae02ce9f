"""JSON, workbooks with errors or stray cells, and the columns and IDs of a cohort."""

import re
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

import deferlab
from deferlab import InputError
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.files.config_files import as_written
from deferlab.files.reading import read_table
from deferlab.launch.design import Design

CASES = Path(__file__).parents[1] / "cases"
RECORDS = pd.DataFrame(
    {"id": ["007", "Łódź"], "p": [0.1234567891234, None], "date": [1, 2]}
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "options", [{"lines": True}, {}, {"indent": 2, "force_ascii": False}]
)
@pytest.mark.parametrize("name", ["t.json", "t.txt", "t.jsonl.gz"])
def test_records_of_json_are_read_as_written(name, options):
    RECORDS.to_json(name, orient="records", double_precision=15, **options)
    table = read_table(name, ["p"], 9)
    assert table.text("id").tolist() == ["007", "Łódź"]
    np.testing.assert_array_equal(table.numbers("p"), [0.1234567891234, np.nan])
    assert table.numbers("date").tolist() == [1, 2]


@pytest.mark.parametrize(
    "text", [RECORDS.to_json(), RECORDS.to_json(indent=1), '[{"p": 0.1}, {"p']
)
def test_other_json_is_refused_by_that_name(text):
    Path("t.json").write_text(text)
    with pytest.raises(InputError, match=r"JSON.*list of records"):
        read_table("t.json", ["p"], 9)


@pytest.mark.parametrize(
    "name", ["t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.zip", "t.tar.gz"]
)
def test_a_compressed_file_is_unpacked(name):
    RECORDS.to_csv(name, index=False)
    assert tarfile.is_tarfile(name) == (".tar" in name)
    assert read_table(name, ["p"], 9).text("id").tolist() == ["007", "Łódź"]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_a_formulas_error_is_named_in_any_workbook(suffix):
    """LibreOffice saved these. Another sheet has an error too, and `p` has an empty
    text.
    """
    table = read_table(CASES / f"formula_errors.{suffix}", ["urea"], 9)
    with pytest.raises(
        InputError, match="row 3, column 'urea': '#DIV/0!' is not a number"
    ):
        table.numbers("urea")
    with pytest.raises(
        InputError, match=r"row 4, column 'ward': .* is a formula's error"
    ):
        table.categories("ward")
    np.testing.assert_array_equal(table.numbers("p"), [0.2, 0.2, np.nan, np.nan])


def workbook_of(*rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def test_a_formula_with_no_value_is_refused_whatever_its_prefix():
    workbook_of(["who", "p"], ["A", 0.2], ["B", "=B2*2"]).save("plain.xlsx")
    with (
        zipfile.ZipFile("plain.xlsx") as plain,
        zipfile.ZipFile("t.xlsx", "w") as prefixed,
    ):
        for name in plain.namelist():
            xml = plain.read(name)
            if "worksheets/" in name:
                xml = re.sub(rb"<(/?)(\w)", rb"<\1x:\2", xml).replace(
                    b"xmlns=", b"xmlns:x="
                )
            prefixed.writestr(name, xml)
    with pytest.raises(InputError, match="cell B3: its formula has no stored value"):
        read_table("t.xlsx", ["p"], 9)


@pytest.mark.parametrize(
    ("cell", "form"), [("XFD1048576", "General"), ("A1", "[h]:mm:ss")]
)
def test_a_stray_cell_matters_only_in_the_sheet_that_is_needed(cell, form):
    workbook = workbook_of(["who", "p"], ["A", 0.2])
    other = workbook.create_sheet("notes")
    other["B2"] = "q"
    other[cell] = 1e15
    other[cell].number_format = form
    workbook.save("t.xlsx")
    assert read_table("t.xlsx", ["p"], 9).numbers("p").tolist() == [0.2]
    with pytest.raises(
        InputError, match=r"the sheet 'notes' cannot be read.*stray cell"
    ):
        read_table("t.xlsx", ["q"], 9)


def cohort(n, seed):
    rng = np.random.default_rng(seed)
    is_ticked = rng.random(n) < 0.2
    died = rng.random(n) < np.where(is_ticked, 0.7, 0.1)
    return pd.DataFrame({"age": rng.normal(60, 9, n), "died": died}), is_ticked


@pytest.mark.parametrize("tick", ["yes", "x", 1.0])
def test_a_tick_box_is_kept_with_blank_as_a_level(tick):
    table, is_ticked = cohort(2000, 0)
    model = deferlab.fit(
        table.assign(icu=pd.Series(tick, table.index).where(is_ticked)), "died"
    )
    new, is_ticked = cohort(200, 1)
    p = model.predict(new.assign(icu=pd.Series(tick, new.index).where(is_ticked)))[
        "probability"
    ]
    assert p[is_ticked].mean() == pytest.approx(0.7, abs=0.15)
    assert p[~is_ticked].mean() == pytest.approx(0.1, abs=0.05)
    spelled_out = model.predict(new.assign(icu=np.where(is_ticked, "yes", "no")))
    assert spelled_out["probability"].tolist() == p.tolist()
    with pytest.raises(InputError, match="every one of the model's columns is empty"):
        model.predict(new[:1].assign(age=np.nan, icu=None))


@pytest.mark.parametrize("name", ["patient_id", "MRN"])
def test_an_id_that_repeats_is_refused_until_the_entry_explains_it(name):
    cohort(90, 0)[0].assign(**{name: np.arange(90) // 3}).to_csv("a.csv", index=False)
    entry = {"name": "a", "file": "a.csv", "outcome": "died"}
    with pytest.raises(
        InputError, match=f"'{name}' looks like an ID.*`group`.*`drop` or `keep`"
    ):
        build_cohort(Cohort(**entry))
    for keys in ({"group": name}, {"drop": [name]}, {"keep": [name]}):
        assert len(build_cohort(Cohort(**entry, **keys)).label) == 90


def test_a_setting_on_the_command_line_keeps_its_zeros():
    parsed = {"only": 7, "results": 1.1, "splits": 10}
    written = as_written(parsed, [], ["only=007", "results=1.10", "splits=10"])
    assert written == {"only": "007", "results": "1.10", "splits": 10}


def test_only_the_copenhagen_stroke_study_is_shown_as_cost_in_capitals():
    assert Design(resolve({}), {}).shown_titles == {"cost": "COST"}
    own = {"cohorts": [{"name": "cost", "file": "a.csv", "outcome": "died"}]}
    assert Design(resolve(own), own).shown_titles == {}


def test_a_column_of_dates_is_no_column_of_numbers():
    pd.DataFrame({"seen": pd.date_range("2027-01-01", periods=2)}).to_parquet(
        "t.parquet"
    )
    with pytest.raises(InputError, match=r"row 1, column 'seen': .* is not a number"):
        read_table("t.parquet", ["seen"], 9).numbers("seen")
