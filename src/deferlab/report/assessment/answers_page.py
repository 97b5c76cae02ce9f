"""The page of any classifier's risk and coverage."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deferlab.predictions import Predictions
from deferlab.report.exhibit import Exhibit
from deferlab.report.page import Section, write_page
from deferlab.report.palette import WIDTH, method_styles
from deferlab.report.style import legend_below, panels, rate_axis, styled
from deferlab.report.tables import OVERALL, metrics_table
from deferlab.report.typeset import Part, Typeset
from deferlab.report.wording import MISS_RISK, count, marked, percent
from deferlab.selective.methods import Method

_TERMS = (
    "Coverage is the share of the answers that are kept, once the least certain are "
    "deferred. Risk is the share of those that are wrong, and its area is AURC. Less a "
    "perfect ranking's, that is e-AURC. Generalised risk is the share of all answers "
    "that are kept and wrong, and its area is AUGRC. CCR defers the same share of each "
    "predicted class."
)
_BY_CLASS = "An overall area can favour a method that defers, or fails, a rare class."


class AnswersPage(NamedTuple):
    """The page of `evaluate` for many classes, or for right and wrong answers."""

    cases: Predictions
    methods: Sequence[Method]
    areas: pd.DataFrame
    curves: pd.DataFrame
    rate: float

    @property
    def overall(self) -> Typeset:
        """The table of overall areas, for everyone and for each subgroup."""
        areas = self.areas
        title = (areas["by"] + ": " + areas["level"]).where(areas["by"] != "", "")
        return metrics_table(
            areas.assign(title=title),
            {},
            metrics=OVERALL,
            reference=self.methods[0].name,
        )

    def write(
        self, lead: str, notes: Sequence[str], warnings: Sequence[str], folder: Path
    ) -> None:
        """Write the page and its figure into `folder`."""
        drawn = Exhibit(
            "risk_coverage",
            "Risk against coverage",
            caption=_TERMS,
            content=_figure(self.curves),
        )
        first = Section(
            "The areas", notes, self.overall.html(), warnings=warnings, lead=lead
        )
        sections = [first, drawn.write(folder)]
        if self.cases.classes:
            sections.append(
                Section("Each true class", [_BY_CLASS], self._by_class().html())
            )
        if self.cases.critical:
            sections.append(self._critical())
        write_page("Deferring uncertain answers", sections, folder / "report.html")

    def _by_class(self) -> Typeset:
        header = [
            "Method",
            "ccAUGRC",
            f"Share kept, with {percent(self.rate)} of all deferred",
        ]
        areas = self.areas.set_index(["metric", "method"]).sort_index()
        rows = []
        at_the_rate = self.curves[
            (self.curves["rate"] == self.rate) & (self.curves["class"] != "")
        ]
        for name, kept in at_the_rate.groupby("class", sort=False):
            rows.append([f"Class {name}"])
            for method, share in kept[["method", "coverage"]].to_numpy():
                (area,) = areas.loc[[(f"ccaugrc_{name}", method)]].to_dict("records")
                rows.append([method, marked(area), f"{share:.0%}"])
        return Typeset("", [Part(header, rows)], key=self.overall.key)

    def _critical(self) -> Section:
        cases = self.cases
        is_critical, is_flagged = (
            np.isin(k, cases.critical) for k in (cases.y, cases.predicted)
        )
        errors = {
            "Missed": is_critical & ~is_flagged,
            "False alarms": is_flagged & ~is_critical,
        }
        kept = {"no deferral": np.ones(len(cases))}
        kept |= {
            m.name: m.ranking(cases, [0]).kept_share(self.rate) for m in self.methods
        }
        rows = [
            [name, *(count(kept[name][e].sum()) for e in errors.values())]
            for name in kept
        ]
        title = (
            f"The {is_critical.sum():,} critical cases, with {percent(self.rate)} "
            "deferred"
        )
        return Section(
            title, [MISS_RISK], Typeset("", [Part(["Method", *errors], rows)]).html()
        )


@styled
def _figure(curves: pd.DataFrame) -> Figure:
    figure, (row,) = panels(1, 2, (WIDTH, 3.2), sharex=True)
    overall = curves[curves["class"] == ""].groupby("method", sort=False)
    styles = method_styles([], {name: name for name in curves["method"]})
    for axes, measure in zip(row, ("risk", "generalised_risk"), strict=True):
        lines = [
            axes.plot(rows["coverage"], rows[measure], markevery=10, **styles[name])[0]
            for name, rows in overall
        ]
        axes.set(
            xlabel="Coverage",
            ylabel=measure.replace("_", " ").capitalize(),
            ylim=(0, None),
        )
        rate_axis(axes, mark=None)
    legend_below(figure, lines)
    return figure
