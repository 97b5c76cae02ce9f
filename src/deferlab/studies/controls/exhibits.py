"""Figure and Table S4."""

import pandas as pd
from matplotlib.figure import Figure

from deferlab.report.palette import GUIDE, RED, SKY, WIDTH, dots
from deferlab.report.style import (
    legend_of_dots,
    panels,
    plain_log_ticks,
    styled,
    title_panel,
)
from deferlab.report.typeset import NumbersAndText, Part, Typeset
from deferlab.report.wording import cohort_title, two_decimals

CONTROLS = {
    "variance": "Variance of p",
    "c_sum": "Sum of C",
    "placebo": "Placebo",
    "logit": "Variance of log-odds",
}
# The paper finds an asymmetry up to this prior.
_IMBALANCED = 0.3


@styled
def controls(table: pd.DataFrame) -> Figure:
    """Draw the asymmetry's ratio against the threshold, for each measure."""
    grid_cell = dots("A synthetic condition", "o", SKY, size=3.5, markeredgewidth=0)
    cohort = dots("A cohort", "D", RED, size=4, markeredgewidth=0)
    figure, (row,) = panels(1, len(CONTROLS), (WIDTH, 2.9), sharex=True, sharey=True)
    for letter, axes, (measure, name) in zip(
        "ABCD", row, CONTROLS.items(), strict=True
    ):
        rows = table[table["measure"] == measure]
        for chosen, style in (
            (rows["is_synthetic"], grid_cell),
            (~rows["is_synthetic"], cohort),
        ):
            axes.plot(rows["tau"][chosen], rows["ratio"][chosen], **style)
        axes.axhline(1, **GUIDE)
        title_panel(axes, letter, name)
        axes.set(xlabel=r"Threshold $\tau$", yscale="log")
    plain_log_ticks(row[0].yaxis)
    row[0].set_ylabel("Predicted positive over negative")
    legend_of_dots(figure, grid_cell, cohort)
    return figure


def controls_table(table: pd.DataFrame) -> NumbersAndText:
    """Typeset the asymmetry's ratio under each control."""
    synthetic = table["is_synthetic"]
    tau = table["tau"]
    group = table["title"].mask(
        synthetic & (tau <= _IMBALANCED), f"Grid, prevalence ≤ {_IMBALANCED}"
    )
    group = group.mask(synthetic & (tau > _IMBALANCED), "Grid, higher prevalence")
    ratios = table.groupby([group.rename("data"), "measure"], sort=False)["ratio"]
    medians = ratios.median().unstack(sort=False)[list(CONTROLS)]
    medians.insert(0, "defined", ratios.count().xs("variance", level="measure"))
    rows = [
        [cohort_title(name), str(count), *map(two_decimals, values)]
        for name, count, *values in medians.itertuples()
    ]
    note = (
        "Each value is the predicted positives' mean over the predicted negatives', "
        "and 1 means no asymmetry. The grid's are medians over the data sets in which "
        "both have ten patients."
    )
    part = Part(["Data", "Data sets", *CONTROLS.values()], rows)
    return medians.reset_index(), Typeset(
        "The asymmetry and its controls", [part], note
    )
