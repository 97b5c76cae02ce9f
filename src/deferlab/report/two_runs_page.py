"""The page of `deferlab compare`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from deferlab.assessment.two_runs import RUNS, TwoRuns
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures.curves import GLOBAL_AND_PROPOSED, draw_methods
from deferlab.report.page import Section, write_page
from deferlab.report.palette import METHODS, WIDTH, literal
from deferlab.report.style import legend_below, panels, styled
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import METHODS as NAMES
from deferlab.selective.bootstrap import FEWEST_GROUPS
from deferlab.selective.minority import SMALLEST_MINORITY

_DATASETS_IN_A_FIGURE = 14
_LOOKS: dict[str, dict[str, Any]] = {
    "first": {"linestyle": "-", "linewidth": 3, "alpha": 0.3},
    "second": {"linestyle": "--", "linewidth": 1},
}
_MEASURES = {"sensitivity": "Sensitivity", "specificity": "Specificity"}
_METRICS = {
    "ccaugrc_positive": "Positive ccAUGRC",
    "ccaugrc_negative": "Negative ccAUGRC",
    "augrc": "Global AUGRC",
}
_DIFFERENCES = (
    "A risk area sums a method's errors over the rates of deferral, so lower is "
    "better. It is called ccAUGRC within one true class, and AUGRC for all patients. "
    "Each cell is the second run's area minus the first's, with a 95% interval from a "
    "paired bootstrap. Both areas use the first run's rates, and count only the "
    "patients whom both runs tested. A few patients fall in no test set. The intervals "
    "are not corrected for their number, and leave out the luck of training. "
    "differences.csv also has the areas for all rates from 0 to 100%."
)


def summary(runs: TwoRuns) -> list[str]:
    """Say in a few sentences what was compared, and what differs."""
    n_shared = runs.curves["dataset"].nunique()
    lines = [
        f"The first run is {runs.first.folder}, and the second is "
        f"{runs.second.folder}. They differ in {len(runs.settings)} of their settings. "
        f"They share {n_shared} data sets, of which {n_shared - len(runs.unpaired)} "
        "have the same patients. Only the six methods of Endrizzi et al. are compared, "
        "and not any that a config adds."
    ]
    swept = runs.differences[runs.differences["support"] == "sweep"]
    if len(swept) and not runs.differences["difference"].any():
        lines.append("Every difference in the risk areas is 0.")
    elif len(swept):
        lines.append(
            f"There are {len(swept)} comparisons of risk areas, one for each data set, "
            "method and kind of area. By their 95% intervals, the second run is better "
            f"in {(swept['difference_high'] < 0).sum()} and worse in "
            f"{(swept['difference_low'] > 0).sum()}. The others show no clear "
            "difference."
        )
    return lines


def cautions(runs: TwoRuns) -> list[str]:
    """Name the data sets that get no differences, or no intervals."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in runs.unpaired.items():
        by_reason.setdefault(reason, []).append(runs.first.titles[name])
    found = [
        f"No differences are given for {_some(titles)}, because the patients are not "
        f"the same: {reason}."
        for reason, titles in by_reason.items()
    ]
    is_untested = runs.differences["difference_low"].isna()
    untested = runs.differences.loc[is_untested, "dataset"].unique()
    if len(untested):
        titles = [runs.first.titles[name] for name in untested]
        found.append(
            f"No intervals are given for {_some(titles)}: they need {FEWEST_GROUPS} "
            f"groups, and {SMALLEST_MINORITY} patients in each class."
        )
    return found


def _some(titles: list[str]) -> str:
    return "; ".join(titles[:3]) + (
        f" and {len(titles) - 3} more" if len(titles) > 3 else ""
    )


def write_two_runs(runs: TwoRuns, folder: Path) -> None:
    """Write `report.html`, and its figures beside it."""
    sections = [Section("What differs", summary(runs), warnings=cautions(runs))]
    if len(runs.settings):
        settings = Part(
            ["Setting", "First run", "Second run"], runs.settings.to_numpy().tolist()
        )
        sections.append(Section("The settings", table=Typeset("", [settings]).html()))
    names = runs.curves["dataset"].unique().tolist()
    # The cohorts come last in a run, and matter most here.
    names.reverse()
    for number, start in enumerate(
        range(0, len(names), _DATASETS_IN_A_FIGURE), start=1
    ):
        chosen = names[start : start + _DATASETS_IN_A_FIGURE]
        figure = _curves(
            runs.curves, {name: runs.first.titles[name] for name in chosen}
        )
        title = "The curves" if number == 1 else "The curves, continued"
        caption = "Each run's performance among the patients whom it keeps."
        sections.append(
            Exhibit(f"curves_{number}", title, caption=caption, content=figure).write(
                folder
            )
        )
    if len(runs.differences):
        table = _differences(runs.differences, names, runs.first.titles)
        sections.append(
            Section("The differences in the risk areas", [_DIFFERENCES], table.html())
        )
    write_page("Two runs side by side", sections, folder / "report.html")


@styled
def _curves(curves: pd.DataFrame, titles: Mapping[str, str]) -> Figure:
    side_by_side = min(2, len(titles))
    n_rows = math.ceil(len(titles) / side_by_side)
    size = (WIDTH if side_by_side == 2 else 4.6, 1.1 + 1.4 * n_rows)
    figure, grid = panels(n_rows, side_by_side * len(_MEASURES), size, sharey=True)
    pairs = grid.reshape(-1, len(_MEASURES))
    for pair, (name, title) in zip(pairs, titles.items(), strict=False):
        for axes, (measure, heading) in zip(pair, _MEASURES.items(), strict=True):
            for run in RUNS:
                rows = curves[(curves["dataset"] == name) & (curves["run"] == run)]
                styles = {
                    method: METHODS[method] | _LOOKS[run]
                    for method in GLOBAL_AND_PROPOSED
                }
                lines = draw_methods(
                    axes, rows, measure=measure, styles=styles, mark=None
                )
            axes.set_title(f"{literal(title, 20)}\n{heading}", fontsize=7.5)
            axes.set(xlabel="Deferred", ylim=(-0.03, 1.03))
    for axes in pairs[len(titles) :].flat:
        axes.set_axis_off()
    of_runs = [
        Line2D([], [], color="0.2", label=f"The {run} run", **_LOOKS[run])
        for run in RUNS
    ]
    legend_below(figure, [*lines, *of_runs])
    return figure


def _differences(
    table: pd.DataFrame, names: list[str], titles: Mapping[str, str]
) -> Typeset:
    swept = table[table["support"] == "sweep"]
    lines: list[list[Cell]] = []
    for name in names:
        found = swept[swept["dataset"] == name]
        if len(found):
            lines.append([f"{titles[name]}: {found['patients'].iloc[0]:,} patients"])
        for method, rows in found.groupby("method", sort=False):
            by_metric = rows.set_index("metric").loc[list(_METRICS)]
            lines.append([NAMES[method], *map(_cell, by_metric.itertuples())])
    return Typeset("", [Part(["Method", *_METRICS.values()], lines)])


def _cell(row: Any) -> str:
    if pd.isna(row.difference_low):
        return f"{row.difference:+z.4f}"
    return (
        f"{row.difference:+z.4f} [{row.difference_low:+z.4f}, "
        f"{row.difference_high:+z.4f}]"
    )
