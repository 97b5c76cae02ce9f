"""How methods and labels look: the paper's hues and line styles, in Okabe and Ito's
shades.
"""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

from deferlab.report import wording

RED = "#D55E00"
ORANGE = "#E69F00"
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
PURPLE = "#7B3294"
GREY = "#777777"
# The width of a two-column page, in inches.
WIDTH = 7.2
# For marks that may cross a panel's edge. An unclipped line with no points lies at the
# figure's corner, and would squeeze the panels if the layout counted it.
UNCLIPPED: dict[str, Any] = {"clip_on": False, "in_layout": False}
BAND: dict[str, Any] = {"alpha": 0.13, "linewidth": 0}
GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.7, "zorder": 1}

_LOOKS: dict[str, dict[str, Any]] = {
    "h_total": {"color": RED, "linestyle": ":", "linewidth": 1.8},
    "margin": {"color": ORANGE, "linestyle": "-."},
    "h_tau": {"color": BLUE, "linestyle": "--"},
    "h_total_ccr": {"color": PURPLE, "linewidth": 1.0, "zorder": 2.5},
    "h_tau_ccr": {"color": GREEN, "linewidth": 2.4, "zorder": 1.9},
    "random_ccr": {"color": GREY, "linewidth": 1.0},
    "margin_ccr": {"color": ORANGE, "linewidth": 1.0},
}
METHODS = {
    name: {"label": wording.METHODS[name].latex, **look}
    for name, look in _LOOKS.items()
}
# For added methods. Five colours and four markers give twenty styles before one
# repeats.
_ADDED_COLOURS = ("black", "#CC79A7", SKY, "#8C510A", "#999933")
_ADDED_MARKERS = "osD^"


def literal(text: str, width: int = 30) -> str:
    """Wrap a user's text, and keep it from being read as mathematics."""
    return textwrap.fill(text, width).replace("$", r"\$")


def method_styles(
    ours: Iterable[str], added: Mapping[str, str]
) -> dict[str, dict[str, Any]]:
    """Give the styles of some of the paper's methods, and of the added ones."""
    styles = {name: METHODS[name] for name in ours}
    looks = zip(cycle(_ADDED_COLOURS), cycle(_ADDED_MARKERS))
    for (name, label), (colour, marker) in zip(added.items(), looks, strict=False):
        look = {"color": colour, "marker": marker, "markersize": 2.5, "linewidth": 0.9}
        styles[name] = {"label": literal(label, 24), **look}
    return styles


def dots(
    label: str, marker: str, color: str, *, size: float, **more: Any
) -> dict[str, Any]:
    """Give the style of markers that no line joins."""
    look = {"marker": marker, "color": color, "markersize": size, "linestyle": "none"}
    return {"label": label, **look, **more}


def row_width(columns: int) -> float:
    """Give the width in inches of a row of so many panels."""
    return max(4.4, WIDTH / 3 * columns)
