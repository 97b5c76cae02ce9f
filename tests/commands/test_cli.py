import pickle
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import load_workbook
from typer.main import get_command

from deferlab import Predictions, __version__, cli, compare_methods, rejection_curves

RNG = np.random.default_rng(0)
P = RNG.beta(1, 6, 400).round(5)
Y = (RNG.random(400) < P).astype(int)
EVALUATE = "evaluate in.csv --outcome y --probability p --resamples 20 --out out"
CUTOFFS = "cutoffs in.csv --outcome y --probability p --out out/list.csv"
TRIAGE = "triage in.csv --probability p --tau 0.15 --out out/list.csv"


@pytest.fixture(autouse=True)
def _patients(tmp_path):
    patients = {
        "id": [f"patient{k:03}" for k in range(400)],
        "y": Y,
        "p": P,
        "ward": np.arange(400) // 4,
    }
    pd.DataFrame(patients).to_csv(tmp_path / "in.csv", index=False)


def test_version(run):
    assert run("--version") == (0, f"deferlab {__version__}\n")


@pytest.mark.parametrize(
    "command", sorted(get_command(cli.app).commands.keys() - {"run"})
)
def test_the_help_shows_no_flag_with_a_python_type(run, command):
    status, printed = run(f"{command} --help")
    assert status == 0
    assert f"Usage: deferlab {command}" in printed
    # Typer declares --help itself.
    assert set(re.findall(r"(--[a-z-]+) +<", printed)) <= {"--help"}


def test_no_method_is_called_better_on_a_few_positives(run):
    pd.read_csv("in.csv").head(100).to_csv("in.csv", index=False)
    assert Y[:100].sum() < 30
    _, printed = run(f"{EVALUATE} --resamples 200")
    printed = " ".join(printed.split())
    assert "too few patients or resamples to say which is better" in printed
    assert "On cost" not in printed
    differences = pd.read_csv("out/differences.csv")
    assert differences[["difference_low", "difference_high"]].isna().all(axis=None)


def test_evaluate(run, tmp_path):
    status, printed = run(f"{EVALUATE} --group ward")
    assert status == 0
    curves = rejection_curves(Y, P, Y.mean())
    areas = compare_methods(Y, P, Y.mean(), 20, groups=np.arange(400) // 4)
    pd.testing.assert_frame_equal(pd.read_csv("out/curves.csv"), curves)
    pd.testing.assert_frame_equal(pd.read_csv("out/areas.csv"), areas)

    # Every p is below 0.5 but a few, so entropy defers the 120 nearest 0.5.
    kept = np.abs(P - 0.5).argsort()[120:]
    finding = f"it defers {1 - Y[kept].sum() / Y.sum():.0%} of the positives"
    page = re.sub(r"base64,[^\"]+", "", (tmp_path / "out/report.html").read_text())
    assert finding in printed
    assert page.index(finding) < page.index("<img")
    assert page.count("<img") == 5
    assert len(list(tmp_path.glob("out/figures/*.pdf"))) == 5
    assert "From in.csv, with outcome &#39;y&#39;; probability &#39;p&#39;" in page
    assert not re.search(r"patient\d|https?:", page)


def test_evaluate_says_when_a_queue_is_empty(run, tmp_path):
    assert "queue is empty" in run(f"{EVALUATE} --tau 0.99")[1]
    assert "queue is empty" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("option", "counts"),
    [("--rate 0.7", [63, 7]), ("--rate 10%,0.5", [9, 5]), ("--capacity 16", [14, 2])],
)
def test_triage_keeps_the_users_columns_and_order(run, tmp_path, option, counts):
    p = RNG.permutation(np.r_[np.linspace(0.01, 0.14, 90), np.linspace(0.2, 0.9, 10)])
    lines = [
        "ID;P",
        *(f"{k:03};{value:.4f}".replace(".", ",") for k, value in enumerate(p)),
    ]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    assert run(f"{TRIAGE} {option}")[0] == 0
    written = (tmp_path / "out/list.csv").read_text().splitlines()
    assert [line.rsplit(";", 3)[0] for line in written] == lines
    table = pd.read_csv("out/list.csv", sep=";", decimal=",")
    assert table.groupby("predicted")["deferred"].sum().tolist() == counts
    by_decision = table.groupby(["predicted", "deferred"])["score"]
    assert (by_decision.min()[:, True] > by_decision.max()[:, False]).all()


def test_added_columns_take_a_prefix_where_a_name_is_taken(run, tmp_path):
    (tmp_path / "in.csv").write_text("p\tScore\n0.1\t3\n")
    assert "start with 'deferlab_'" in run(f"{TRIAGE} --rate 0.3")[1]
    header = "p,Score,deferlab_predicted,deferlab_score,deferlab_deferred"
    assert (tmp_path / "out/list.csv").read_text().splitlines()[0] == header


def test_one_column_is_written_with_commas_and_the_wrong_one_draws_a_warning(
    run, tmp_path
):
    (tmp_path / "in.csv").write_text("p\n0.5\n0.9\n0.7\n0.99\n0.6\n")
    assert "No probability is below 0.5" in run(f"{TRIAGE} --rate 0.4")[1]
    assert pd.read_csv("out/list.csv").shape == (5, 4)


def test_numbers_stay_numbers_and_codes_text_in_a_workbook(run, tmp_path):
    lines = ["id,visit,age,p", "007,1.10,61,0.10", "8,1.2,NA,0.5"]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    assert run(f"{TRIAGE} --rate 0.5 --out list.xlsx")[0] == 0
    rows = [row[:4] for row in load_workbook("list.xlsx").active.values]
    assert rows[1:] == [("007", "1.10", 61, 0.1), ("8", "1.2", None, 0.5)]


def test_integer_ids_come_through_unchanged(run, tmp_path):
    ids = [1234567890123456789, 1234567890123456790, None]
    pq.write_table(pa.table({"id": ids, "p": [0.1, 0.2, 0.3]}), "in.parquet")
    for suffix in ("csv", "xlsx", "parquet"):
        command = (
            "triage in.parquet --probability p --tau 0.2 --rate 0.5 --out "
            f"list.{suffix}"
        )
        assert run(command)[0] == 0
    lines = (tmp_path / "list.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == [*map(str, ids[:2]), ""]
    assert [c.value for c in load_workbook("list.xlsx").active["A"][1:]] == [
        *map(str, ids[:2]),
        None,
    ]
    assert pq.read_table("list.parquet")["id"].to_pylist() == ids


def test_only_the_workflows_own_files_are_grouped_unasked(run):
    ward = np.arange(400) // 4
    pooled = pd.DataFrame(
        {"id": range(400), "label": Y, "mean": P, "variance": 0, "group": ward}
    )
    pooled.to_parquet("theirs.parquet")
    Predictions.binary(P, 0.2, Y, groups=ward).write("ours.parquet", 0.2)
    for file, groups in (("ours.parquet", ward), ("theirs.parquet", None)):
        options = "--outcome label --probability mean --resamples 20 --out out"
        printed = run(f"evaluate {file} {options}")[1]
        assert ("name their column with --group" in printed) == (groups is None)
        assert ("joined by the column group" in printed) == (groups is not None)
        areas = compare_methods(Y, P, Y.mean(), 20, groups=groups)
        pd.testing.assert_frame_equal(pd.read_csv("out/areas.csv"), areas)


def test_too_few_groups_are_explained_on_the_terminal_and_the_page(run, tmp_path):
    pd.read_csv("in.csv").assign(site=np.arange(400) % 2).to_csv("in.csv", index=False)
    assert "too few groups: 2," in run(f"{EVALUATE} --group site")[1]
    assert "too few groups: 2," in (tmp_path / "out/report.html").read_text()
    assert pd.read_csv("out/areas.csv")["p"].isna().all()


def test_no_cell_becomes_a_formula(run, tmp_path):
    (tmp_path / "in.csv").write_text("=name,p\n=1+1,0.1\n@x,0.2\n-5,0.3\n-a,0.4\n")
    for suffix in ("csv", "xlsx", "parquet"):
        assert run(f"{TRIAGE} --rate 0.5 --out out/list.{suffix}")[0] == 0
    as_csv = [
        line.split(",")[0]
        for line in (tmp_path / "out/list.csv").read_text().splitlines()
    ]
    assert as_csv == ["'=name", "'=1+1", "'@x", "-5", "'-a"]
    cells = load_workbook("out/list.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells[:2]] == [
        ("=name", "s"),
        ("=1+1", "s"),
    ]
    assert pd.read_parquet("out/list.parquet")["=name"][0] == "=1+1"


@pytest.mark.parametrize(
    ("content", "command", "cause"),
    [
        ("y,p\n0,0.1\n1,1.2", EVALUATE, "row 3, column 'p': 1.2 is not a probability"),
        ("y,p\n0,0.1\n1,", EVALUATE, "row 3, column 'p': the value is missing"),
        ("y,p\n,0.1\n1,0.2", EVALUATE, "row 2, column 'y': the value is missing"),
        ("y,p\n1,0.1\n2,0.2", EVALUATE, "'1', '2': say which is the positive label"),
        ("y,p\n1,0.1\n1,0.2", EVALUATE, "one class"),
        (None, f"{EVALUATE} --tau 1", "tau must lie strictly between"),
        (None, f"{EVALUATE} --resamples 0", "--resamples"),
        (None, f"{EVALUATE} --out in.csv", "in.csv is a file"),
        (None, "evaluate in.csv --out out", "--outcome"),
        (None, "evaluate in.csv --outcome y --out out", "--probability or --members"),
        (None, f"{EVALUATE} --by id", "400 values, and the limit for subgroups is 50"),
        (None, f"{EVALUATE} --members seed*", "no column like 'seed*'"),
        (None, f"{EVALUATE} --members ?", "--members also matches 'y'"),
        (None, f"{EVALUATE} --members p", "a variance needs two columns"),
        (None, f"{EVALUATE} --reviewer 90,80", "a sensitivity and a specificity"),
        (None, f"{EVALUATE} --rate 0.3 --cutoffs in.csv", "not both"),
        (None, f"{EVALUATE} --cutoffs in.csv", "is not a file of cut-offs"),
        (None, f"{CUTOFFS}", "give a limit"),
        (None, f"{CUTOFFS} --missed 10", "--missed must lie strictly between"),
        (None, f"{TRIAGE} --cutoffs in.csv", "--cutoffs decides alone"),
        (None, f"{TRIAGE} --rate 0.3 --method entropies", "unknown method 'entropies'"),
        (None, f"{TRIAGE} --rate 0.3 --method miss_risk", "needs critical classes"),
        (None, f"{TRIAGE} --rate 0.2,0.4 --method h_tau", "needs a CCR method"),
        (None, "triage in.csv --probability p --rate 0.3 --out out/list.csv", "--tau"),
        (None, "predict in.csv in.csv --out out/list.csv", "is not a deferlab model"),
        (None, TRIAGE, "exactly one of --rate and --capacity"),
        (None, f"{TRIAGE} --rate 30", "rate must lie in"),
        (None, f"{TRIAGE} --rate 0,1", "ambiguous"),
        (None, f"{TRIAGE} --capacity 401", "400 patients"),
        (None, f"{TRIAGE} --rate 0.3 --out in.csv", "would be overwritten"),
        (None, f"{TRIAGE} --rate 0.3 --out out/list.doc", "must end in"),
        (None, f"{EVALUATE} --resamples 1000000000", "--resamples"),
        (None, "decompose in.csv --out out", "not a whole .npy"),
    ],
)
def test_bad_input_gets_one_line_and_overwrites_nothing(
    run, tmp_path, content, command, cause
):
    if content:
        (tmp_path / "in.csv").write_text(content)
    (tmp_path / "out").mkdir()
    for name in ("curves.csv", "report.html", "list.csv", "scores.csv"):
        (tmp_path / "out" / name).write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    message, _ = run(command)
    assert re.fullmatch(f"Error: .*{re.escape(cause)}.*", message)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("header", "options"),
    [("", "--critical 2"), ("A title\nlabel\n", "--critical 1,2"), ("", "")],
)
def test_decompose(run, tmp_path, header, options):
    np.save("members.npy", RNG.dirichlet([3, 2, 1], (5, 60)).astype(np.float32))
    (tmp_path / "labels.txt").write_text(header + "0\n1\n2\n" * 20)
    status, printed = run(
        f"decompose members.npy --labels labels.txt {options} --resamples 9 --out out"
    )
    assert status == 0
    assert "Recommended policy" in printed
    expected = {"mi", "c_sum", "c_0", "rho_2"} | (
        {"c_crit_max", "cbec"} if options else set()
    )
    assert expected <= set(pd.read_csv("out/scores.csv"))
    assert pd.read_csv("out/classes.csv")["cases"].tolist() == [20, 20, 20]
    assert "Error signatures" in (tmp_path / "out/report.html").read_text()

    (tmp_path / "out/mine.txt").touch()
    assert run("decompose members.npy --out out")[0] == 0
    left = {path.stem for path in (tmp_path / "out").rglob("*.*")}
    assert left == {"mine", "scores", "report", "agreement", "skewness", "confusion"}


class Tripwire:
    def __reduce__(self):
        return open, ("unpickled", "w")


def test_a_pickle_is_never_loaded(run, tmp_path):
    np.save("objects.npy", np.array([Tripwire()]), allow_pickle=True)
    (tmp_path / "plain.npy").write_bytes(pickle.dumps(Tripwire()))
    for name in ("objects.npy", "plain.npy"):
        assert (
            "pickled arrays are never loaded" in run(f"decompose {name} --out out")[0]
        )
    assert not (tmp_path / "unpickled").exists()
