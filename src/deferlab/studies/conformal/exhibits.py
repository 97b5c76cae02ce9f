"""Figure and Table S6."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deferlab.report import wording
from deferlab.report.palette import (
    BLUE,
    GREEN,
    GUIDE,
    METHODS,
    RED,
    WIDTH,
    dots,
    literal,
)
from deferlab.report.style import legend_of_dots, panels, stripes, styled, title_panel
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import cohort_title, number
from deferlab.selective.methods import PROPOSED

POLICIES: dict[str, Cell] = {
    "h_tau_ccr": wording.METHODS["h_tau_ccr"],
    "h_tau": wording.METHODS["h_tau"],
    "mondrian": "Mondrian conformal",
    "cutoffs": "Guaranteed cut-offs",
}
BUDGETS = {"rate": "30% reviewed", "cutoffs": "As many as the cut-offs review"}


@styled
def conformal(table: pd.DataFrame) -> Figure:
    """Draw a line for each cohort or prior, and a row of panels for each budget."""
    styles = {
        "h_tau_ccr": dots(METHODS["h_tau_ccr"]["label"], "o", GREEN, size=4.5),
        "h_tau": dots(METHODS["h_tau"]["label"], "s", BLUE, size=3.5),
        "mondrian": dots(str(POLICIES["mondrian"]), "^", RED, size=4),
        "cutoffs": dots(str(POLICIES["cutoffs"]), "x", "black", size=4),
    }
    measures = {
        "missed_share": "Missed share",
        "false_alarm_share": "False-alarm share",
        "difference": r"Cost, less $H_\tau$ + CCR's",
    }
    titles = list(table["title"].unique())
    size = WIDTH, 1.7 + 0.5 * len(titles)
    figure, grid = panels(2, 3, size, least=6.5, sharex="col", sharey="row")
    for letter, row, (budget, heading) in zip("AB", grid, BUDGETS.items(), strict=True):
        spent = table[table["budget"] == budget]
        for index, (method, style) in enumerate(styles.items()):
            rows = spent[spent["method"] == method]
            place = [titles.index(title) + 0.2 * index - 0.3 for title in rows["title"]]
            for axes, measure in zip(row, measures, strict=True):
                axes.plot(rows[measure], place, **style)
            low = rows["difference_low"]
            high = rows["difference_high"]
            row[-1].hlines(place, low, high, color=style["color"], linewidth=0.7)
        reviewed = spent.groupby("title", sort=False)["reviewed_share"].first()
        labels = [
            f"{literal(cohort_title(name), 24)} ({x:.0%})"
            for name, x in reviewed.items()
        ]
        row[0].set_yticks(range(len(titles)), labels)
        row[0].set_ylim(len(titles) - 0.5, -0.5)
        title_panel(row[0], letter, heading)
        row[-1].axvline(0, **GUIDE)
    for axes in grid.flat:
        axes.tick_params(axis="y", length=0)
        stripes(axes.axhspan, len(titles))
    for axes, label in zip(grid[-1], measures.values(), strict=True):
        axes.set_xlabel(label)
    legend_of_dots(figure, *styles.values())
    return figure


def conformal_table(table: pd.DataFrame) -> NumbersAndText:
    """Typeset each method's errors and cost, under each budget of reviews."""
    parts = []
    for budget, heading in BUDGETS.items():
        rows: list[list[Cell]] = []
        for title, found in table[table["budget"] == budget].groupby(
            "title", sort=False
        ):
            rows.append(
                [
                    f"{cohort_title(title)}: {found['reviewed_share'].iloc[0]:.0%} "
                    "reviewed"
                ]
            )
            by_method = found.set_index("method").to_dict("index")
            rows += [
                _policy_row(name, by_method[name])
                for name in POLICIES
                if name in by_method
            ]
        parts.append(
            Part([heading, "Missed", "False alarms", "Cost", "Cost, less CCR's"], rows)
        )
    note = (
        "Values are means over the halvings. Brackets hold the middle 95% of the "
        "differences."
    )
    return table, Typeset("Conformal prediction and cut-offs against CCR", parts, note)


def _policy_row(method: str, row: dict[str, Any]) -> list[Cell]:
    shares = (
        number(row[key], 3) for key in ("missed_share", "false_alarm_share", "cost")
    )
    form = "{difference:+z.3f} [{difference_low:+z.3f}, {difference_high:+z.3f}]"
    difference = form.format(**row)
    return [POLICIES[method], *shares, "" if method == PROPOSED else difference]
