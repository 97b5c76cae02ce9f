"""A user's text stays text, and what is missing shows as missing."""

import html
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from deferlab import compare_methods, rejection_curves
from deferlab.locations import WORKFLOW
from deferlab.report.figures import curves
from deferlab.report.style import rendered
from deferlab.report.tables import areas_table
from deferlab.report.typeset import Part, Typeset
from deferlab.studies.imbalance.claims import claims
from deferlab.studies.imbalance.figures import grid

NAME = "<b>_50% $x$"
Y = np.arange(40) % 2
P = np.linspace(0.01, 0.99, 40)


@pytest.mark.parametrize("text", [NAME, "a|b *c* _d_ [e](f) `g` &amp; ~~h~~ \\"])
def test_markdown_and_html(text):
    table = Typeset("title", [Part(["a", "b"], [[text, "x"]])])
    cell = f"<td>{html.escape(text)}</td>"
    assert cell in table.html()
    assert cell in MarkdownIt().enable(["table", "strikethrough"]).render(
        table.markdown()
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_a_name_holds(tmp_path):
    names = [NAME, "Δ κ ≥ µg ± °C ↑†", "[a] *b* x|y ~^\\ & #1", "*c", "décédé 血糖"]
    table = Typeset(
        "title", [Part(["a", "b"], [[name, "x"] for name in names])]
    ).latex()
    assert r"\_50\% \$x\$ & x" in table
    head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text(rf"{head}{table}\end{{document}}")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, input=b"", check=True
    )


@pytest.mark.parametrize("name", [NAME, r"$\unknown$"])
def test_plots(name):
    figure = curves.queue_filtering(
        rejection_curves(Y, P, 0.5).assign(title=name, tau=0.5), {"margin": name}
    )
    # Read as mathematics, the second name would fail to draw.
    assert rendered(figure, "svg")
    assert figure.axes[0].get_title().splitlines()[0] == name.replace("$", r"\$")


def test_an_undefined_sensitivity_is_a_blank_cell():
    table = pd.DataFrame(
        {"prior": [0.1, 0.2], "d": 1.0, "sensitivity_h_total": [np.nan, 0.5]}
    )
    figure = grid.phase_diagram(table.assign(gain_h_tau_ccr=0.0))
    assert [text.get_text() for text in figure.axes[0].texts] == ["0.50"]


def test_as_published_reports_the_bootstrap_mean():
    areas = compare_methods(Y, P, 0.3, resamples=30).assign(title="a", tau=0.3)
    for choice, column in (
        ("full_sample", "estimate"),
        ("bootstrap_mean", "bootstrap_mean"),
    ):
        numbers, typeset = areas_table(areas, "sweep", choice)
        assert (numbers["reported"] == numbers[column]).all()
        assert (
            typeset.parts[0].rows[1][1].startswith(f"{numbers[column].iloc[0]:.4f} [")
        )


def test_a_claim_holds_fails_or_was_not_run():
    cell = {
        "n": 1000,
        "prior": 0.1,
        "d": [1.0, 1.0, 2.0, 2.0],
        "method": ["h_total", "h_tau_ccr"] * 2,
    }
    summary = pd.DataFrame(
        cell | {"sensitivity": [0.15, 0.7, 0.3, 0.9], "slope": 0, "specificity": 1}
    )
    printed = pd.read_csv(WORKFLOW / "resources/paper_phase_diagram.csv")
    asymmetry = pd.DataFrame(columns=["measure", "dataset", "p", "gap"])
    table = claims(printed, summary, asymmetry, pd.DataFrame(), pd.DataFrame())
    # The paper prints 0.1 and 0.6 at d = 1, and 0.0 and 1.0 at d = 2.
    assert table["ours"][0] == f"{(0.05 + 0.05 + 0.3 + 0.4) / 4:.3f}"
    assert table["agrees"][:4].tolist() == [False, True, None, False]


def test_table_2_is_one_float_whose_key_has_only_the_stars_that_it_can_show():
    one = compare_methods(Y, P, 0.3).assign(tau=0.3)
    latex = areas_table(pd.concat(one.assign(title=title) for title in "abc"))[
        1
    ].latex()
    assert latex.count(r"\begin{table}") == 1
    assert "parbox" not in latex
    assert "** for p below 0.01" in latex
    assert "***" not in latex


def test_figure_6_marks_the_points_that_rest_on_few_positives():
    # Random deferral keeps 20, 10 and 4 of the 20 positives.
    table = rejection_curves(Y, P, 0.5, rates=[0, 0.5, 0.8], methods=["random_ccr"])
    figure = curves.trajectories(
        table.assign(title="a", tau=0.5), {"random_ccr": "Random"}
    )
    crosses = [line for line in figure.axes[0].lines if line.get_marker() == "x"]
    assert [rate for line in crosses for rate in line.get_xdata()] == [0.8]


def test_panels_keep_their_width_where_no_method_keeps_few_positives():
    y = np.arange(400) % 2
    table = rejection_curves(y, np.linspace(0.01, 0.99, 400), 0.5)
    figure = curves.trajectories(table.assign(title="A", tau=0.5))
    assert min(axes.get_position().width for axes in figure.axes) > 0.25
