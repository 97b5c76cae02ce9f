"""A file as people save it reads as the clean one does, or is refused with the
cause.
"""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from deferlab import InputError
from deferlab.files import outcomes
from deferlab.files.reading import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, expected=("p",), max_rows=1000):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, expected, max_rows)

    return read


names = st.sampled_from(["007", "Zoë", "a, b", "x;y", 'say "hi"', "Müller €"])
rows = st.lists(
    st.tuples(names, st.integers(0, 10**4) | st.none(), st.booleans()),
    min_size=1,
    max_size=12,
)


@given(
    rows=rows,
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], [["Export, 2026; ward 3"], []], [["p"]]]),
    case=st.sampled_from([str, str.upper, str.title]),
    blank=st.sampled_from(["", "NA", "?", "n/a"]),
    pad=st.sampled_from(["", " "]),
    empty_row=st.sampled_from([[], [[]], [["", "", ""]]]),
)
def test_every_way_of_saving_gives_the_same_values(
    tmp_path_factory,
    rows,
    delimiter,
    decimal,
    encoding,
    line_end,
    title,
    case,
    blank,
    pad,
    empty_row,
):
    lines = [*title, [pad + case(name) for name in ("id", "p", "died")]]
    for name, p, died in rows:
        number = blank if p is None else f"{p / 10**4:.4f}".replace(".", decimal)
        lines += [
            [name, pad + number + pad, case("yes" if died else "no") + pad],
            *empty_row,
        ]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(lines)
    path = tmp_path_factory.mktemp("saved") / "file.csv"
    path.write_bytes(text.getvalue().encode(encoding))

    table = read_table(path, ["id", "p", "died"], 1000)
    ids, values, died = zip(*rows, strict=True)
    assert table.text("id").tolist() == list(ids)
    np.testing.assert_array_equal(table.numbers("p"), np.array(values, float) / 10**4)
    assert outcomes.binary(table, "died").label.tolist() == list(died)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20)
)
def test_floats_survive_to_the_last_bit(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("floats") / "file.csv"
    path.write_text("p\n" + "\n".join(map(repr, values)))
    assert read_table(path, ["p"], 1000).numbers("p").tolist() == values


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("p\n13%\n7 %\n0.5", [0.13, 0.07, 0.5]),
        ("p\n0,5\n0,25", [0.5, 0.25]),
        ("p,q\n1.234,1", [1.234]),
        ('p,q\n"1,234",0.5', [1234]),
        ("p;q\n1,234;0,5", [1.234]),
        ("p;q\n1.234;1\n2.345,5;1", [1234, 2345.5]),
        ("p;q\n1 234,5;1", [1234.5]),
        ("p\n\N{MINUS SIGN}2\n1e-3", [-2, 0.001]),
        ("sep=;\np;q;\n1;2;\n", [1]),
    ],
)
def test_numbers(read, content, expected):
    assert read(content).numbers("p").tolist() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,p\n1,0.5\n\n2,high", "row 4, column 'p': 'high' is not a number"),
        ("id,p\n1,inf", "row 2, column 'p': 'inf' is not a number"),
        ("id;p\n1;1,234", "row 2.*decimal or thousands"),
        ("id;p\n1;1.234", "row 2.*decimal or thousands"),
        ("id,p\n1,13%\n2,15", "row 3.*no % sign"),
        ("id,p\n1,13%\n2,-15", "row 3.*no % sign"),
        ("id,p\n1,250.000\n2,95", "row 2.*decimal or thousands"),
        ("id,p\n1,0,5", "row 2: it has 3 cells where the header has 2"),
        ("id,p\n1,0.5\nTotal", "row 3: it has 1 cells"),
        ('id,p\n"1,0.5\n2,0.3', "row 2: a quote"),
        ("id,prob\n1,0.5", "no column 'p'.*'id', 'prob'"),
        ("p,p\n1,0.5", "2 columns named 'p'"),
        ("id,p\n", "no rows"),
        ("", "is empty"),
        (b"\x00\x01\x02\xff", "not text"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        ("p\n" + "0.5\n" * 1001, "limit is 1,000"),
        ("p\n" + "0.5\n" * 5000, "limit is 1,000"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"file.csv.*{cause}"):
        read(content).numbers("p")


def test_skipped_rows_are_reported(read):
    assert read("Ward 3\nid,p\n1,0.5\n,\n\n2,0.1").notes == (
        "The header is row 2; the text above it was skipped.",
        "2 empty rows were skipped.",
    )


def test_a_workbook_with_a_cover_sheet_a_title_and_a_margin(tmp_path):
    workbook = Workbook()
    workbook.active.append(["About this export"])
    sheet = workbook.create_sheet("Data")
    for row in (
        ["Ward 3"],
        [],
        [None, "ID", "P"],
        [None, "007", 1.234],
        [None, 8, "0,5"],
    ):
        sheet.append(row)
    workbook.save(tmp_path / "file.xlsx")
    table = read_table(tmp_path / "file.xlsx", ["id", "p"], 10)
    assert list(table.cells.columns) == ["ID", "P"]
    assert table.text("id").tolist() == ["007", "8"]
    assert table.numbers("p").to_dict() == {4: 1.234, 5: 0.5}

    workbook.copy_worksheet(sheet)
    workbook.save(tmp_path / "file.xlsx")
    with pytest.raises(InputError, match="name the sheet"):
        read_table(tmp_path / "file.xlsx", ["id", "p"], 10)
    assert (
        len(read_table(tmp_path / "file.xlsx", ["id", "p"], 10, sheet="data").cells)
        == 2
    )


def test_parquet_keeps_a_named_index_and_its_types(tmp_path):
    frame = pd.DataFrame(
        {"p": [1.234, None], "died": [True, False]}, pd.Index(["007", "8"], name="id")
    )
    frame.to_parquet(tmp_path / "file.parquet")
    table = read_table(tmp_path / "file.parquet", ["id", "p"], 10)
    assert table.text("id").tolist() == ["007", "8"]
    np.testing.assert_array_equal(table.numbers("p"), [1.234, np.nan])
    assert outcomes.binary(table, "died").label.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("values", "positive", "expected"),
    [
        ("1 0 1.0", [], [1, 0, 1]),
        ("TRUE false True", [], [1, 0, 1]),
        ("Yes no NO", [True], [1, 0, 0]),
        ("Yes no NO", ["no"], [0, 1, 1]),
        ("2 1 2.0", [2], [1, 0, 1]),
        ("Stable PROGRESSOR stable", ["progressor"], [0, 1, 0]),
        ("0 1 2", [1, 2], [0, 1, 1]),
    ],
)
def test_outcomes(read, values, positive, expected):
    table = read("\n".join(["y", *values.split()]), ["y"])
    assert outcomes.binary(table, "y", positive).label.tolist() == expected


@pytest.mark.parametrize(
    ("values", "positive", "cause"),
    [
        ("1 2", [], "holds '1', '2': say which is the positive label"),
        (
            "stable progressor",
            [],
            "'progressor', 'stable': say which is the positive label",
        ),
        ("0 1 NA", [], "row 4.*missing"),
        ("0 1 9", [], "row 4.*'9' is neither yes nor no"),
        ("stable progressor", ["progresor"], "did you mean 'progressor'"),
        ("stable stable progressor progresor", ["progressor"], "row 5.*'progresor'"),
    ],
)
def test_outcomes_that_need_a_decision(read, values, positive, cause):
    table = read("\n".join(["y", *values.split()]), ["y"])
    with pytest.raises(InputError, match=cause):
        outcomes.binary(table, "y", positive)


def test_utf_8_is_not_taken_for_windows_1252(tmp_path):
    values = [-k / 8 for k in range(1, 60)]
    rows = [f"{k:04},stable,{value}" for k, value in enumerate(values)]
    text = "\n".join(["patient,outcome,marker", *rows]).replace("-", "\N{MINUS SIGN}")
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert (
        read_table(tmp_path / "a.csv", ["marker"], 100).numbers("marker").tolist()
        == values
    )
