"""The pictures of the board's page."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from deferlab.assessment.flow import Flow
from deferlab.report.palette import BLUE, RED, WIDTH, literal
from deferlab.report.style import panels, styled

_WITHOUT = "#C9D3DA"
_NAMES = ("Cleared", "Reviewed", "Flagged")
_LONGEST_NAME = 26


@styled
def thousand_patients(flow: Flow) -> Figure:
    """Draw how many of 1,000 take each way, and how many of those have the outcome."""
    negatives, positives = flow.per_thousand()
    totals = negatives + positives
    figure, ((axes,),) = panels(1, 1, (WIDTH, 1.2))
    axes.barh(_NAMES, positives, color=RED, height=0.72)
    bars = axes.barh(_NAMES, negatives, left=positives, color=_WITHOUT, height=0.72)
    labels = [
        f"{total:,}, of whom {n:,} {'has' if n == 1 else 'have'} the outcome"
        if total
        else "no one"
        for total, n in zip(totals, positives, strict=True)
    ]
    axes.bar_label(bars, labels, padding=5)
    # The rest of the width is for the labels.
    axes.set(xlim=(0, 1.62 * totals.max()), xticks=[])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=9)
    key = [
        Patch(color=RED, label="With the outcome"),
        Patch(color=_WITHOUT, label="Without it"),
    ]
    figure.legend(
        handles=key, loc="outside lower left", ncols=2, handlelength=1, borderpad=0
    )
    return figure


@styled
def importance(lost: pd.Series) -> Figure:
    """Draw the AUROC that is lost when each feature is shuffled."""
    figure, ((axes,),) = panels(1, 1, (3.5, 0.3 + 0.18 * len(lost)))
    places = range(len(lost))
    bars = axes.barh(places, lost.clip(lower=0), color=BLUE, height=0.7)
    axes.bar_label(bars, [f"{value:z.3f}" for value in lost], padding=3, fontsize=8)
    axes.set_yticks(places, [literal(_shortened(name), 100) for name in lost.index])
    axes.set(xlim=(0, 1.25 * max(lost.max(), 0.01)), xticks=[])
    axes.invert_yaxis()
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0)
    return figure


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
