"""Figure and Table S3."""

import pandas as pd
from matplotlib.figure import Figure

from deferlab.report.palette import RED, SKY, dots
from deferlab.report.style import legend_of_dots, panels, stripes, styled
from deferlab.report.typeset import NumbersAndText, Part, Typeset
from deferlab.report.wording import prior_as_text, two_decimals
from deferlab.studies.imbalance.figures.grid import (
    PANEL_LABELS,
    PANEL_NAMES,
    prior_by_d,
)


@styled
def replicates(table: pd.DataFrame) -> Figure:
    """Draw each data set's value in Figs 3 and C1, with a column for each d."""
    drawn = dots("Another draw", "o", SKY, size=2.6, markeredgewidth=0)
    first = dots(
        "The authors' seed", "o", "black", size=2.6, markeredgewidth=0, zorder=3
    )
    printed = dots("Printed in the paper", "_", RED, size=11, markeredgewidth=1.3)
    sizes, priors, separations = (
        sorted(table[key].unique()) for key in ("n", "prior", "d")
    )
    rows = [(n, measure) for n in reversed(sizes) for measure in PANEL_LABELS]
    size = (
        max(4.4, 0.6 + 0.25 * len(priors) * len(separations)),
        0.8 + 1.5 * len(rows),
    )
    figure, grid = panels(len(rows), len(separations), size, sharex=True, sharey="row")
    for (n, measure, d), cells in table.groupby(["n", "measure", "d"]):
        axes = grid[rows.index((n, measure)), separations.index(d)]
        place = cells["prior"].map(priors.index)
        spread = (
            place + 0.6 * cells["replicate"] / max(1, table["replicate"].max()) - 0.3
        )
        is_first = cells["replicate"] == 0
        axes.plot(place[is_first], cells["printed"][is_first], **printed)
        axes.plot(spread[~is_first], cells["value"][~is_first], **drawn)
        axes.plot(spread[is_first], cells["value"][is_first], **first)
        stripes(axes.axvspan, len(priors))
    for row, (n, measure) in zip(grid, rows, strict=True):
        row[0].set_ylabel(f"N = {n}\n{PANEL_LABELS[measure]}")
        row[0].set_ylim(min(-0.07, row[0].get_ylim()[0]), 1.07)
    for top, bottom, d in zip(grid[0], grid[-1], separations, strict=True):
        top.set_title(f"$d$ = {d:g}")
        bottom.set_xticks(range(len(priors)), map(prior_as_text, priors), rotation=90)
        bottom.set(xlabel="Prevalence", xlim=(-0.5, len(priors) - 0.5))
    legend_of_dots(
        figure, first, drawn, *([printed] if table["printed"].count() else [])
    )
    return figure


def replicates_table(table: pd.DataFrame) -> NumbersAndText:
    """Typeset each cell's mean and SD over its data sets, beside the printed value."""
    first = table[table["replicate"] == 0]
    cells = first.drop(columns=["replicate", "asymmetry_p"])
    cells = cells.rename(columns={"value": "authors_seed"})

    def cell(row: pd.Series) -> str:
        printed = "" if pd.isna(row["printed"]) else f" ({row['printed']:z.1f})"
        sd = "" if pd.isna(row["sd"]) else f" ± {two_decimals(row['sd'])}"
        return f"{two_decimals(row['mean'])}{sd}{printed}"

    parts = [
        prior_by_d(
            f"{name}, N = {n}",
            cells[(cells["n"] == n) & (cells["measure"] == key)],
            cell,
        )
        for n in sorted(cells["n"].unique(), reverse=True)
        for key, name in PANEL_NAMES.items()
    ]
    note = (
        f"Each cell has the mean and SD over {table['replicate'].nunique()} data sets, "
        "and the printed value in brackets. A data set in which entropy keeps no "
        "positive has no value, which leaves out "
        f"{table['value'].isna().sum() // len(PANEL_NAMES)}."
    )
    balanced = table[
        (table["prior"] == 0.5) & (table["measure"] == "sensitivity_h_total")
    ]
    alarms = [
        [f"N = {n}", f"{(p < 0.05).sum()} of {p.count()} data sets"]
        for n, p in balanced.groupby("n")["asymmetry_p"]
    ]
    parts += (
        [Part(["The asymmetry test at prevalence 0.50", "p below 0.05"], alarms)]
        if alarms
        else []
    )
    return cells, Typeset("The spread over data sets", parts, note)
