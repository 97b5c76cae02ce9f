"""The paper's exhibits for a user's predictions, which follow the clinician's sections."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from deferlab.commands.evaluate.assessment import Assessment
from deferlab.commands.evaluate.decision_page import saved
from deferlab.report.figures import cohorts
from deferlab.report.figures.curves import queue_filtering, trajectories
from deferlab.report.page import Section
from deferlab.report.tables import added_table, areas_table
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import METHODS, count, number
from deferlab.selective.asymmetry import asymmetry
from deferlab.selective.methods import HEADLINE_RATE

ByModel = Mapping[str, pd.DataFrame]


def paper_sections(
    assessment: Assessment, areas: ByModel, added_areas: ByModel, folder: Path
) -> list[Section]:
    def titled(tables: ByModel) -> pd.DataFrame:
        tau = assessment.cases.tau
        return pd.concat(table.assign(title=model, tau=tau) for model, table in tables.items())

    added = assessment.added_labels
    curves = titled(assessment.curves)
    sections = [
        Section(
            "Performance among the patients who are kept",
            ["A line ends where its method has deferred a whole class."],
            _kept(assessment.curves, added).html(),
        ).with_image(saved(trajectories(curves, added), folder, "kept")),
        Section(
            "Who is deferred",
            ["A good rule defers errors (solid) sooner than correct cases (dotted)."],
        ).with_image(saved(queue_filtering(curves, added), folder, "queues")),
        Section("Risk areas", table=areas_table(titled(areas))[1].html()),
    ]
    if added:
        table = added_table(titled(added_areas), added, "full_sample")[1]
        sections.append(Section("Risk areas of your scores", table=table.html()))
    if "c_sum" in assessment.cases.scores:
        profiles = titled({model: asymmetry(p) for model, p in assessment.models.items()})
        sections.append(
            Section(
                "Where the members disagree",
                ["Their variance in each predicted class, at like distances from the threshold."],
            ).with_image(saved(cohorts.asymmetry(profiles), folder, "asymmetry"))
        )
    return [section._replace(part="The paper's exhibits") for section in sections]


def _kept(curves: ByModel, added: Mapping[str, str]) -> Typeset:
    header = ["At 30% deferral", "Positives deferred", "Positives kept", "Found", "Missed"]
    rows: list[list[Cell]] = []
    for model, table in curves.items():
        positives = table["tp"].iloc[0] + table["fn"].iloc[0]
        rows += [[model]] if len(curves) > 1 else []
        rows += [
            [
                {**METHODS, **added}[row.method],
                *map(count, (positives - row.tp - row.fn, row.tp + row.fn, row.tp, row.fn, row.fp)),
                *(number(value, 2) for value in (row.sensitivity, row.specificity)),
            ]
            for row in table[table["rate"] == HEADLINE_RATE].itertuples()
        ]
    note = "Sensitivity and specificity are among the kept, so they can rest on very few patients."
    return Typeset("", [Part([*header, "False alarms", "Sensitivity", "Specificity"], rows)], note)
