"""Figs 1 and 2: the three failure modes, and the pipeline."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from deferlab.report.palette import BLUE, GREY, METHODS, ORANGE, RED, WIDTH
from deferlab.report.style import is_narrow, panels, styled, title_panel


@styled
def failure_modes(table: pd.DataFrame) -> Figure:
    """Draw Fig. 1: three ways in which the usual scores fail under imbalance."""
    figure, grid = (
        panels(3, 1, (WIDTH, 6)) if is_narrow() else panels(1, 3, (WIDTH, 2.7))
    )
    mismatch, penalty, divergence = grid.flat
    p = table["p"]
    tau = table["tau"].iloc[0]
    ceiling = table["ceiling"].iloc[0]
    span = {
        "arrowstyle": "<->",
        "color": "0.2",
        "linewidth": 0.8,
        "shrinkA": 0,
        "shrinkB": 0,
    }

    mismatch.plot(p, table["entropy"], **METHODS["h_total"])
    mismatch.plot(p, table["h_tau"], **METHODS["h_tau"])
    mismatch.annotate("", (tau, 1.05), (0.5, 1.05), arrowprops=span)
    mismatch.text(tau + 0.02, 1.09, "the peaks differ", fontsize=7.5)
    mismatch.legend(loc="lower center")
    mismatch.set(ylabel="Uncertainty (bits)", ylim=(0, 1.2))

    for side, colour in ((p <= tau, BLUE), (p >= tau, RED)):
        penalty.fill_between(
            p[side], table["margin"][side], color=colour, alpha=0.15, linewidth=0
        )
    penalty.plot(p, table["margin"], color=ORANGE, linestyle="-.")
    penalty.axhline(tau, color=GREY, linewidth=0.7)
    arrow = span | {"arrowstyle": "->", "relpos": (0.08, 0), "shrinkA": 2}
    remark = "a cut above this line\ndefers every\npredicted negative"
    penalty.annotate(remark, (0.24, tau), (0.19, 0.72), fontsize=7.5, arrowprops=arrow)
    penalty.set(ylabel=r"Margin $|p - \tau|$", ylim=(0, 1))

    divergence.plot(
        p, table["sketch_negative"], color=BLUE, linewidth=2, label="Majority"
    )
    divergence.plot(
        p, table["sketch_positive"], color=RED, linewidth=2, label="Minority"
    )
    divergence.axvspan(ceiling, 1, color="0.93", linewidth=0)
    divergence.text((ceiling + 1) / 2, 0.8, "never\nreached", ha="center", fontsize=7.5)
    divergence.axvline(ceiling, color="0.2", linestyle=":", linewidth=0.8)
    floor = table["sketch_positive"].min()
    divergence.axhline(floor, color="0.2", linestyle="--", linewidth=0.8)
    divergence.text(
        tau + 0.03, floor - 0.02, "uncertainty floor", va="top", fontsize=7.5
    )
    divergence.legend(loc="lower right", handlelength=1.2)
    divergence.set(ylabel="Ensemble variance (sketch)", ylim=(0, 1), yticks=[])

    titles = {
        "A": "Entropy misses the threshold",
        "B": "The margin is lopsided",
        "C": "The minority varies more",
    }
    for axes, (letter, title) in zip(figure.axes, titles.items(), strict=True):
        axes.axvline(tau, color=GREY, linewidth=0.7, zorder=1)
        axes.set_xticks([0, tau, 0.5, 1], ["0", r"$\tau$", "0.5", "1"])
        axes.set(xlim=(0, 1), xlabel="Predicted probability $p$")
        title_panel(axes, letter, title, fontsize=8.5)
    return figure


@styled
def pipeline(table: pd.DataFrame) -> Figure:
    """Draw Fig. 2: the stages of training, as this run has them."""
    figure, ((axes,),) = panels(1, 1, (WIDTH, 2.6 if is_narrow() else 1.8), least=4.5)
    # The characters that fit across a box.
    room = round(21 * figure.get_figwidth() / WIDTH)
    axes.set(xlim=(-0.02, len(table) - 0.12), ylim=(-0.02, 1.2))
    axes.set_axis_off()
    for place, stage in enumerate(table.itertuples()):
        shape = "round,pad=0,rounding_size=0.04"
        box = FancyBboxPatch(
            (place, 0), 0.84, 1, shape, facecolor="#EAF3F9", edgecolor=BLUE
        )
        axes.add_patch(box)
        title = f"{place + 1}  {stage.stage}"
        size = 7 if is_narrow() else None
        axes.text(
            place + 0.42,
            0.9,
            title,
            ha="center",
            va="center",
            weight="bold",
            fontsize=size,
        )
        lines = "\n".join(
            textwrap.fill(line, room) for line in stage.detail.split("; ")
        )
        axes.text(
            place + 0.42,
            0.78,
            lines,
            ha="center",
            va="top",
            fontsize=7,
            linespacing=1.35,
        )
        if place:
            arrow = {"arrowstyle": "-|>", "color": "0.2", "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", (place, 0.5), (place - 0.16, 0.5), arrowprops=arrow)
    end = table["per_split"].sum() - 0.16
    axes.plot([0, 0, end, end], [1.03, 1.07, 1.07, 1.03], color=GREY, linewidth=0.8)
    axes.text(
        end / 2, 1.1, f"for each of {table['splits'].iloc[0]} splits", ha="center"
    )
    return figure
