import json
import re
import shutil

import pandas as pd
import pytest

FIGURES = [
    "1",
    "2",
    "3",
    "4",
    "5",
    "6",
    "C1",
    "C2",
    "C3",
    "C4",
    "C5",
    "C6",
    "D7",
    "S1",
    "S2",
]
TABLES = ["1", "2", "A1", "B2", "D3", "S10"]
BATCHED = "fan_out=dataset threads=1"


def test_every_figure_and_table_is_made(finished):
    figures = {f"fig{name}.{suffix}" for name in FIGURES for suffix in ("pdf", "png")}
    tables = {
        f"table{name}.{x}" for name in TABLES for x in ("csv", "tex", "md", "html")
    }
    assert {path.name for path in finished.results.glob("figures/*")} == figures
    assert {path.name for path in finished.results.glob("tables/*")} == tables
    output = (finished.path / "output.txt").read_text()
    assert f"The report is {finished.results / 'report.html'}" in output


def test_the_files_have_their_documented_columns(finished):
    pooled = finished.pooled()["n300_p0.15_d1.0"]
    assert list(pooled) == ["id", "label", "mean", "variance", "n_predictions"]
    # Five models predict the 60 test rows of each of two splits.
    assert pooled["n_predictions"].sum() == 5 * 60 * 2
    curves = pd.read_csv(finished.results / "metrics/synthetic_curves.csv")
    assert list(curves)[:5] == ["n", "prior", "d", "method", "rate"]
    assert len(curves) == 6 * 17
    claims = pd.read_csv(finished.results / "reproduction.csv")
    assert list(claims)[:4] == ["claim", "paper", "ours", "agrees"]
    provenance = json.loads((finished.results / "provenance.json").read_text())
    # One condition of the grid, one cohort, and the cohort of the per-class study.
    assert (
        "<td>train_dataset</td><td>3</td>"
        in (finished.results / "report.html").read_text()
    )
    assert (provenance["format_version"], provenance["config"]["splits"]) == (1, 2)


@pytest.mark.parametrize(
    ("page", "images"), [("report.html", 15), ("per_class/report.html", 8)]
)
def test_a_report_is_one_offline_page(finished, page, images):
    html = (finished.results / page).read_text()
    assert html.count('src="data:image/png') == images
    # A link to the paper loads nothing until the reader follows it.
    html = re.sub(r'<a href="https://arxiv\.org/abs/[\d.]+">', "", html)
    assert set(re.findall(r'(?:src|href)="(#|data:|[^"]*)', html)) <= {"#", "data:"}
    assert "not the paper&#39;s protocol" in html


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_tables_compile_and_fit_the_page(finished, folder):
    tables = "".join(
        path.read_text() for path in sorted(finished.results.rglob("*.tex"))
    )
    head = (
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\usepackage[margin=2cm]{geometry}"
    )
    (folder.path / "all.tex").write_text(
        rf"{head}\begin{{document}}{tables}\end{{document}}"
    )
    output = folder.call(
        "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"
    )
    assert "Output written on all.pdf" in output
    assert "Overfull" not in output


def test_snakemakes_own_report(copy):
    copy.run("--report report.html", BATCHED)
    assert "Figure 3" in (copy.path / "report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "config"),
    [
        ("--cores 2", "fan_out=member"),
        ("--cores 1", "fan_out=model"),
        ("--cores 2", "fan_out=dataset threads=2"),
    ],
)
def test_predictions_do_not_depend_on_fan_out_or_cores(
    finished, folder, arguments, config
):
    folder.run(f"results/smoke/pooled/GBSG2.parquet {arguments}", config)
    folder.assert_predictions_equal(finished)


def test_an_archive_rebuilds_the_results_apart_from_a_trained_runs(copy):
    copy.run("archive", BATCHED)
    archived = "predictions=archive archive=results/smoke/archive"
    assert not [rule for rule in copy.plan(config=archived) if rule.startswith("train")]
    copy.run("table2", archived)
    trained, rebuilt = (
        copy.path / f"results/{name}/tables" for name in ("smoke", "smoke-archive")
    )
    pd.testing.assert_frame_equal(
        *(pd.read_csv(f / "table2.csv") for f in (trained, rebuilt))
    )
    assert "From archived predictions" in (rebuilt / "table2.md").read_text()
    assert "archived" not in (trained / "table2.md").read_text()
    assert "splits: the archive has only 2" in copy.run(
        "table2", f"{archived} splits=3", succeeds=False
    )
    refusal = copy.run("per_class", archived, succeeds=False)
    assert "an archive holds no per-class study" in refusal
    assert "Traceback" not in refusal


def test_the_main_figures_come_in_the_papers_order_and_a_key_above_its_table(finished):
    html = (finished.results / "report.html").read_text()
    titles = re.findall(r"<h3>(?:Figure|Table) (\w+)\.", html)
    assert titles[:11] == [*"12134562", "A1", "B2", "C1"]
    table = html[html.index("<h3>Table 2.") :]
    assert table.index("A dagger") < table.index("<table")
