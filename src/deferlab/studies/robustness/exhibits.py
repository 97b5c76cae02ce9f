"""The figures and tables of the experiments on shift and label noise."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deferlab.report.exhibit import Exhibit
from deferlab.report.palette import BAND, BLUE, GREEN, GREY, RED, WIDTH
from deferlab.report.style import legend_below, panels, styled
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import SCORES, interval

NAMES = SCORES | {"c_0": "C, survival", "c_1": "C, death"}
_EPISTEMIC: dict[str, dict[str, Any]] = {
    "mi": {"color": BLUE, "marker": "o", "linestyle": "--"},
    "c_sum": {"color": GREEN, "marker": "s"},
    "aleatoric": {"color": GREY, "marker": "^", "linestyle": ":"},
}


def experiment_exhibits(shift: pd.DataFrame, noise: pd.DataFrame) -> list[Exhibit]:
    """Make the figure and the table of each of the two experiments."""
    seeds = f"Means over {shift['seeds'].iloc[0]} seeds, with 95% t intervals."
    shift_caption = (
        "Death within 180 days in SUPPORT's first phase. The ensemble knows heart "
        f"failure, COPD and cirrhosis, and meets sepsis and coma. {seeds}"
    )
    noise_caption = (
        "R_rel is the relative change in an epistemic score over that in the members' "
        f"mean entropy; near 0, the score ignores label noise. {seeds}"
    )
    shift_table = _intervals(
        shift, "shift", {"auroc": "AUROC", "ratio": "Ratio of means"}
    )
    noise_table = _intervals(
        noise, "noise", {"change": "Relative change", "r_rel": "R_rel"}
    )
    return [
        Exhibit(
            "shift",
            "Out-of-distribution detection",
            caption=shift_caption,
            content=shift_detection(shift),
        ),
        Exhibit(
            "shift",
            "Out-of-distribution detection, in numbers",
            caption=seeds,
            content=shift_table,
        ),
        Exhibit(
            "noise", "Label noise", caption=noise_caption, content=noise_response(noise)
        ),
        Exhibit("noise", "Label noise, in numbers", caption=seeds, content=noise_table),
    ]


def _intervals(table: pd.DataFrame, by: str, metrics: dict[str, str]) -> Typeset:
    lines: list[list[Cell]] = []
    for level, scores in table.groupby(by, sort=False):
        lines.append([f"{by.capitalize()}: {level}"])
        for score, rows in scores.groupby("score", sort=False):
            found = rows.set_index("metric").to_dict("index")
            cells = (
                interval(found[m], decimals=3) if m in found else "" for m in metrics
            )
            lines.append([NAMES[score], *cells])
    return Typeset("", [Part(["Score", *metrics.values()], lines)])


@styled
def shift_detection(table: pd.DataFrame) -> Figure:
    """Draw each score's AUROC and ratio, for each shifted population."""
    figure, (row,) = panels(1, 2, (WIDTH, 3.1), sharey=True)
    measures = {
        "auroc": ("AUROC, shifted against familiar", 0.5),
        "ratio": ("Ratio of mean scores", 1),
    }
    styles = {"sepsis": (BLUE, "o", -0.12), "coma": (RED, "s", 0.12)}
    for axes, (metric, (label, chance)) in zip(row, measures.items(), strict=True):
        handles = []
        for shift, (colour, marker, nudge) in styles.items():
            rows = table[
                (table["shift"] == shift) & (table["metric"] == metric)
            ].reset_index()
            errors = rows["ci_high"] - rows["estimate"]
            look = {
                "fmt": marker,
                "color": colour,
                "markersize": 4,
                "label": shift.capitalize(),
            }
            handles.append(
                axes.errorbar(rows["estimate"], rows.index + nudge, xerr=errors, **look)
            )
        axes.axvline(chance, color=GREY, linewidth=0.7)
        axes.set_xlabel(label)
    row[0].set_yticks(rows.index, rows["score"].map(NAMES))
    row[0].invert_yaxis()
    legend_below(figure, handles)
    return figure


@styled
def noise_response(table: pd.DataFrame) -> Figure:
    """Draw each score's change and its R_rel, against the share of noise."""
    figure, (row,) = panels(1, 2, (WIDTH, 3.1))
    measures = {
        "r_rel": r"$R_\mathrm{rel}$",
        "change": "Relative change from clean labels",
    }
    for axes, (metric, label) in zip(row[::-1], measures.items(), strict=True):
        lines = []
        for score, rows in table[table["metric"] == metric].groupby(
            "score", sort=False
        ):
            style = _EPISTEMIC[score]
            noise = rows["noise"]
            lines += axes.plot(
                noise, rows["estimate"], markersize=4, label=NAMES[score], **style
            )
            axes.fill_between(
                noise, rows["ci_low"], rows["ci_high"], color=style["color"], **BAND
            )
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.set(xlabel="Share of training labels redrawn", ylabel=label)
        axes.set_xticks(table["noise"].unique())
    legend_below(figure, lines)
    return figure
