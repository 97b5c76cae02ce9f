"""How every figure is laid out and saved."""

import io
import math
import string
import textwrap
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter

from deferlab.report.look import current_look
from deferlab.report.palette import GREY, WIDTH, literal
from deferlab.report.wording import cohort_title, prior_as_text
from deferlab.selective.methods import HEADLINE_RATE
from deferlab.storage import PathLike, write_bytes

Arguments = ParamSpec("Arguments")

# What saving adds to a figure's width.
_MARGINS = 0.15

_RC: dict[Any, Any] = {
    # A subscript is then just over 6 pt.
    "font.size": 8.6,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "figure.labelsize": 9,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,
}


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw in our style, leaving the caller's own matplotlib settings alone."""

    @wraps(draw)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with mpl.rc_context(_RC):
            figure = draw(*args, **kwargs)
            figure.draw_without_rendering()
        # Fixed in place, or a legend would follow the page's edge down onto the footer.
        figure.set_layout_engine("none")
        for legend in figure.legends:
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        return figure

    return wrapper


def is_narrow() -> bool:
    """Say whether panels that usually stand side by side would be cramped."""
    millimetres = current_look().width
    return millimetres is not None and millimetres < 160


def new_figure(size: tuple[float, float], least: float) -> Figure:
    """Make a figure at the config's width, if it has one, but of at least `least`
    inches.

    Text keeps its size.
    """
    width, height = size
    if millimetres := current_look().width:
        wanted = millimetres / 25.4 - _MARGINS
        width = max(min(wanted, width * max(1, wanted / WIDTH)), min(least, width))
    return Figure(figsize=(width, height))


def panels(
    rows: int, columns: int, size: tuple[float, float], least: float = 0, **options: Any
) -> tuple[Figure, Any]:
    """Make a figure with a grid of panels, which always has two dimensions."""
    figure = new_figure(size, least or max(3, 1.5 * columns))
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def letter_panels(panels: Iterable[Axes]) -> None:
    """Mark the panels A, B, C and so on."""
    for letter, axes in zip(string.ascii_uppercase, panels, strict=False):
        axes.annotate(
            letter,
            xy=(0, 1),
            xycoords="axes fraction",
            xytext=(-2, 4),
            textcoords="offset points",
            ha="right",
            va="bottom",
            weight="bold",
        )


def title_panel(axes: Axes, letter: str, title: str, **options: Any) -> None:
    """Give a panel a title that starts with its letter, in bold."""
    axes.set_title(rf"$\mathbf{{{letter}}}$  {title}", loc="left", **options)


def by_title(table: pd.DataFrame, width: int = 26) -> list[tuple[str, pd.DataFrame]]:
    """Give each data set's heading and rows.

    The `title` column holds the name that the user gave, which is wrapped at `width`.
    """
    return [
        (
            f"{literal(cohort_title(title), width)}\n"
            + rf"$\tau$ = {rows['tau'].iloc[0]:.3g}",
            rows,
        )
        for title, rows in table.groupby("title", sort=False)
    ]


def legend_below(figure: Figure, handles: Iterable[Any]) -> None:
    """Put a legend under a figure, in as few rows as fit its width."""
    handles = list(handles)
    for rows in range(1, len(handles) + 1):
        columns = math.ceil(len(handles) / rows)
        legend = figure.legend(
            handles=handles, loc="outside lower center", ncols=columns
        )
        if columns == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()


def rate_axis(axes: Axes, mark: float | None = HEADLINE_RATE) -> None:
    """Show the horizontal axis as percentages, with a line at `mark`."""
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.margins(x=0)
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    axes.set_axisbelow(True)
    if mark is not None:
        axes.axvline(mark, color="0.75", linewidth=0.7, zorder=1)


def rendered(figure: Figure, kind: str = "png", footer: str = "") -> bytes:
    """Give a figure's file, with a footer and with metadata on what made it."""
    content = io.BytesIO()
    # About 19 characters fit in an inch.
    footer = (
        textwrap.fill(footer, int(19 * figure.get_figwidth()))
        if current_look().footer
        else ""
    )
    note = figure.text(
        0.995, -0.004, footer, ha="right", va="top", fontsize=6.5, color=GREY
    )
    # Without a date, the same figure is the same file.
    of_a_pdf = {"CreationDate": None, "Subject": current_look().made_by}
    metadata = of_a_pdf if kind == "pdf" else {"Description": current_look().made_by}
    with mpl.rc_context(_RC):
        figure.savefig(
            content, format=kind, dpi=200, bbox_inches="tight", metadata=metadata
        )
    note.remove()
    return content.getvalue()


def save(figure: Figure, paths: Iterable[PathLike], footer: str = "") -> None:
    """Write a figure in the format that each path's suffix names."""
    for path in paths:
        write_bytes(rendered(figure, Path(path).suffix[1:], footer), path)


def heat_map(
    axes: Axes, table: pd.DataFrame, column: str, label: str, **options: Any
) -> None:
    """Draw a column's value for each prior and separation."""
    # It takes a second to import, which the other figures need not wait for.
    import seaborn as sns

    cells = table.pivot(index="prior", columns="d", values=column)
    priors = [prior_as_text(prior) for prior in cells.index]
    look = {"vmax": 1, "annot": True, "linewidths": 0.6, "cbar_kws": {"label": label}}
    sns.heatmap(cells, ax=axes, yticklabels=priors, **look, **options)
    axes.set(xlabel="Separation $d$", ylabel="Prevalence")
    axes.tick_params(length=0)
    axes.tick_params(axis="y", rotation=0)


def legend_of_dots(figure: Figure, *styles: dict[str, Any]) -> None:
    """Put a legend of these styles under a figure."""
    legend_below(figure, [Line2D([], [], **style) for style in styles])


def plain_log_ticks(axis: Any) -> None:
    """Label a logarithmic axis with plain numbers."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def stripes(span: Callable[..., Any], count: int) -> None:
    """Shade every other row with `axes.axhspan`, or column with `axes.axvspan`."""
    for place in range(0, count, 2):
        span(place - 0.5, place + 0.5, color="0.95", linewidth=0, zorder=0)
