"""Files that invite a silent misreading. Those in tests/cases hold made-up values."""

import bz2
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from deferlab import InputError
from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.files import outcomes, reading
from deferlab.files.config_files import check_config_file
from deferlab.files.predictions import probabilities
from deferlab.files.reading import read_table

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def file(tmp_path):
    def file(content, name="file.csv"):
        """One of the cases by its name, or a new file with this content."""
        if isinstance(content, str) and "\n" not in content:
            return CASES / content
        (tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return tmp_path / name

    return file


def cohort(path, **keys):
    outcome = {} if "time" in keys else {"outcome": "died"}
    return build_cohort(Cohort(name="a", file=str(path), **outcome | keys))


def workbook(path, *sheets):
    book = Workbook()
    book.remove(book.active)
    for state, rows in sheets:
        sheet = book.create_sheet()
        sheet.sheet_state = state
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("+ - + -", ["+", "-", "+", "-"]),
        ("2+ - 1+ NA", ["2+", "-", "1+", None]),
        ("+ \N{MINUS SIGN} + \N{MINUS SIGN}", ["+", "\N{MINUS SIGN}"] * 2),
        ("65+ - 18-64 65+", ["65+", None, "18-64", "65+"]),
    ],
)
def test_a_dash_is_a_result_beside_a_plus_and_otherwise_missing(file, cells, expected):
    rows = "".join(f"{cell},{k % 2}\n" for k, cell in enumerate(cells.split()))
    column = cohort(file(f"er,died\n{rows}")).features["er"]
    assert [None if pd.isna(cell) else cell for cell in column] == expected


def test_plus_and_minus_as_outcomes(file):
    table = read_table(file("outcome_plus_minus.csv"), ["died"], 9)
    assert outcomes.binary(table, "died").label.tolist() == [1, 0]
    assert outcomes.binary(table, "died", ["-"]).label.tolist() == [0, 1]


def test_a_lone_label_among_blanks_is_a_tick(file):
    smoker = cohort(file("smoker,died\nyes,1\nyes,0\n-,0\nyes,0\n")).features["smoker"]
    assert smoker.tolist() == ["yes", "yes", "(blank)", "yes"]


@pytest.mark.parametrize("code", [".00", "0.000e+00", "-0", "00"])
def test_a_missing_code_matches_however_it_is_written(file, code):
    text = (CASES / "spss_missing_code.csv").read_text().replace("\n.00", f"\n{code}")
    chol = cohort(file(text), missing={"chol": 0}).features["chol"]
    np.testing.assert_array_equal(chol, [np.nan, 210, 190, 250])


def test_spss_writes_0_without_its_zero(file):
    table = read_table(file("spss.csv"), ["died"], 9)
    assert outcomes.binary(table, "died").label.tolist() == [1, 0, 0]


def test_dotted_ids_and_codes_stay_distinct(file):
    table = read_table(file("group_dotted.csv"), ["patient"], 9)
    assert table.groups("patient").tolist() == [0, 1, 2, 3]
    icd = cohort(file("icd9.csv"), categorical=["icd"]).features["icd"]
    assert icd.tolist() == ["250.1", "250.10", "038.9", "38.9"]
    table = read_table(file("a,b\n250.0,1\n250.00,1.0\n250.01,1.00\n"), ["a"], 9)
    assert (table.groups("a").tolist(), table.groups("b").tolist()) == (
        [0, 1, 2],
        [0, 0, 0],
    )


@pytest.mark.parametrize(
    ("content", "kept", "named"),
    [
        ("mean_row.csv", 4, "row 6 ('Mean')"),
        (
            "id,risk\n1,0.1\n2,0.3\nTOTAL (n=2),0.4\nMin,0.1\nMax,0.3\n",
            2,
            "5 ('Min'), 6 ('Max')",
        ),
        ("id,risk\n1,0.1\nSubtotal,0.1\n2,0.3\n", 2, "row 3 ('Subtotal')"),
        ("id,name,risk\n1,a,0.1\n2,b,0.3\n,Average:,0.2\n", 2, "row 4 ('Average:')"),
        ("footnote_excel.csv", 3, "'Source: registry 2024'"),
        (
            "id,risk\n1,0.1\n2,0.3\n* estimated,\nby hand,\n",
            2,
            "'* estimated', 'by hand'",
        ),
        ("name,risk\nAnn,0.1\nMax,0.3\n", 2, ""),
        ("resection,risk\ntotal,0.1\npartial,0.1\npartial,0.2\ntotal,0.3\n", 4, ""),
        ("resection,risk\n" + "total,0.1\nsubtotal,0.2\n" * 3, 6, ""),
    ],
)
def test_summaries_and_footnotes_are_skipped_and_named(file, content, kept, named):
    table = read_table(file(content), ["risk"], 99)
    assert len(probabilities(table, "risk")) == kept
    assert named in " ".join(table.notes) if named else not table.notes


def test_a_total_is_no_patient_of_a_cohort(file):
    entry = {"id": "id", "time": "days", "event": "status", "horizon": 500}
    assert cohort(
        file("total_row_survival.csv"), **entry
    ).features.index.tolist() == list("ABCDE")


def test_a_last_patient_with_no_values_is_not_taken_for_a_footnote(file):
    table = read_table(file("name,risk\nAnn Lee,0.1\nBo Ek,\n"), ["risk"], 9)
    with pytest.raises(
        InputError, match=r"row 3.*missing, and the row holds only 'Bo Ek'"
    ):
        probabilities(table, "risk")


@pytest.mark.parametrize(
    "content",
    [
        "pandas_unnamed.csv",
        "r_rownames_subset.csv",
        "X,age,died\n7,61,1\n3,58,0\n",
        '"age" "died"\n"p7" 61 1\n"p3" 58 0\n',
        '"age","died"\n"7",61,1\n"3",58,0\n',
    ],
)
def test_a_row_number_is_no_feature(file, content):
    dataset = cohort(file(content))
    assert dataset.features.iloc[:2].to_dict("list") == {"age": [61, 58]}
    assert "Left out as the row number" in dataset.notes[-1]


@pytest.mark.parametrize("name", ["bmi", "sex"])
def test_a_formulas_error_is_refused_with_its_cell(tmp_path, name):
    rows = [["died", "bmi", "sex"], [1, 22.5, "F"], [0, 31, "M"], [0, 27, "F"]]
    rows[2][rows[0].index(name)] = "#DIV/0!"
    with pytest.raises(InputError, match=f"row 3, column '{name}': '#DIV/0!'"):
        cohort(workbook(tmp_path / "a.xlsx", ("visible", rows)))


def test_a_hidden_sheet_gives_way_to_a_visible_one(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", ("visible", [["p"], [0.2]]), ("hidden", [["p"], [0.9]])
    )
    assert read_table(path, ["p"], 9).numbers("p").tolist() == [0.2]
    assert read_table(path, ["p"], 9, sheet="Sheet1").numbers("p").tolist() == [0.9]


@pytest.mark.parametrize(
    "content", ["de_thousands.tsv", "platelets,died\n251.123,1\n950,0\n"]
)
def test_points_that_may_group_thousands_are_refused(file, content):
    with pytest.raises(
        InputError, match=r"row 2, column 'platelets'.*decimal or thousands"
    ):
        cohort(file(content))


def test_a_patients_two_eyes_stay_together():
    keys = {"time": "time", "event": "event", "horizon": 24, "censored": "drop"}
    entry = Cohort(name="a", survset="diabetes", **keys)
    dataset = build_cohort(entry)
    assert np.bincount(dataset.groups).max() == 2
    assert "pid" not in dataset.features


@pytest.mark.parametrize(
    ("word", "encoding"), [("血糖", "gbk"), ("Ťažký", "cp1250"), ("Ж", "cp1251")]
)
def test_another_encoding_is_noted_and_can_be_named(file, word, encoding):
    path = file(f"{word},died\n1,0\n2,1\n".encode(encoding))
    (note,) = read_table(path, ["died"], 9).notes
    assert "read as Windows-1252" in note
    assert "--encoding" in note
    assert list(cohort(path, encoding=encoding).features) == [word]


def test_windows_1252_is_read_and_shown(file):
    table = read_table(file("french.csv"), ["statut"], 99)
    assert table.text("statut").iloc[0] == "décédé"
    assert "'décédé'" in table.notes[0]
    for encoding, cause in (
        ("utf-8", "not in the encoding utf-8"),
        ("x", "'x' is not an encoding"),
    ):
        with pytest.raises(InputError, match=cause):
            read_table(file("french.csv"), ["statut"], 99, encoding=encoding)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("r_write_table_tab.tsv", ""),
        ("stata.dta", ""),
        ("died   risk\n1  0.8\n0  0.1\n", "a.txt"),
        (bz2.compress(b"died,risk\n1,0.8\n0,0.1\n"), "a.csv.bz2"),
        (zipped("died,risk\n1,0.8\n0,0.1\n"), "a.csv.zip"),
    ],
)
def test_other_programs_formats(file, content, name):
    table = read_table(file(content, name), ["died", "risk"], 9)
    assert table.numbers("risk").tolist() == [0.8, 0.1]
    assert outcomes.binary(table, "died").label.tolist() == [1, 0]


def test_quoted_spaces_gzip_and_the_home_folder(file, monkeypatch):
    monkeypatch.setenv("HOME", str(CASES))
    for name, options in (("spaces.txt", {"sep": " "}), ("pred.csv.gz", {})):
        expected = pd.read_csv(CASES / name, **options)["risk"]
        assert (
            read_table(f"~/{name}", ["risk"], 999).numbers("risk").tolist()
            == expected.tolist()
        )
    monkeypatch.setattr(reading, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_table(file(bz2.compress(b"p\n" + b"0\n" * 999), "a.bz2"), ["p"], 9999)


def test_rounding_is_clipped_and_more_is_refused(file):
    assert (
        probabilities(read_table(file("rounding.csv"), ["risk"], 99), "risk").max() == 1
    )
    table = read_table(file("a,b\n-1e-9,1.00001\n"), ["a"], 9)
    assert probabilities(table, "a").tolist() == [0]
    with pytest.raises(InputError, match=r"1\.00001 is not a probability"):
        probabilities(table, "b")


def test_dropping_a_repeated_header_drops_them_all(file):
    dataset = cohort(
        file("redcap_labels.csv"), outcome="Died?", id="Record ID", drop=["Complete?"]
    )
    assert list(dataset.features) == ["Age (years)", "Race (choice=White)"]


@pytest.mark.parametrize(
    ("name", "keys", "cause"),
    [
        ("noheader.data", {}, "has no header row"),
        ("weka.arff", {"outcome": "sepsis"}, "is an ARFF file"),
        (
            "horizon.csv",
            {"time": "followup", "event": "event", "horizon": 730, "censored": "drop"},
            r"\d+ of 60 rows were censored before it, and the longest follow-up is \d+",
        ),
        (
            "horizon.csv",
            {"time": "followup", "event": "event", "horizon": 0.1},
            "the first is at",
        ),
    ],
)
def test_a_refusal_names_the_real_cause(file, name, keys, cause):
    with pytest.raises(InputError, match=cause):
        cohort(file(name), **keys)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("forgot_dash.yaml", "line 6: the key 'name' repeats that of line 2"),
        ('{"splits": 2,\n\t"splits": 3}', "line 2: the key 'splits' repeats"),
        ("colon.yaml", "line 6 .'description: Outcome: death'.*in quotes"),
        ("grid:\n\tn: [300]\n", "line 2.*not tabs"),
        ('archive: "C:\\Users"\n', "forward slashes"),
        ("- a\n- b\n", "must hold keys and values"),
        ("absent.yaml", "cannot read the config"),
        ("results: décès\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_bad_config_file_gets_one_line(file, content, cause):
    with pytest.raises(InputError, match=cause) as raised:
        check_config_file(file(content))
    assert "\n" not in str(raised.value)
