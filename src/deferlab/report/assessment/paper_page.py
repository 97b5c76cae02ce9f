"""The paper's exhibits for a user's predictions, which follow the clinician's
sections.
"""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from deferlab.assessment.assessment import Assessment
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures import asymmetry as figures
from deferlab.report.figures.curves import queue_filtering, trajectories
from deferlab.report.page import Section
from deferlab.report.tables import OVERALL, added_table, areas_table, metrics_table
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import METHODS, count, method_labels, number
from deferlab.selective.asymmetry import asymmetry
from deferlab.selective.methods import HEADLINE_RATE

ByModel = Mapping[str, pd.DataFrame]


def paper_sections(
    assessment: Assessment, areas: ByModel, added_areas: ByModel, folder: Path
) -> list[Section]:
    """Write the paper's figures into `folder`, and give them and its tables as
    sections.
    """

    def titled(tables: ByModel) -> pd.DataFrame:
        tau = assessment.cases.tau
        return pd.concat(
            table.assign(title=model, tau=tau) for model, table in tables.items()
        )

    added = assessment.added_labels
    curves = titled(assessment.curves)
    caption = "A line ends where its method has deferred a whole class."
    title = "Performance among those who are kept"
    kept = Exhibit("kept", title, caption=caption, content=trajectories(curves, added))
    caption = "A good rule defers errors (solid) sooner than correct cases (dotted)."
    sections = [
        kept.write(folder)._replace(table=_kept(assessment.curves, added).html()),
        Exhibit(
            "queues",
            "Who is deferred",
            caption=caption,
            content=queue_filtering(curves, added),
        ).write(folder),
        Section("Risk areas", table=areas_table(titled(areas))[1].html()),
    ]
    if assessment.with_aurc:
        metrics = {
            "ccaugrc_positive": "Positive ccAUGRC",
            "ccaugrc_negative": "Negative ccAUGRC",
        }
        table = metrics_table(
            titled(areas), METHODS, metrics=metrics | OVERALL, reference="H_tau + CCR"
        )
        why = (
            "AURC counts all errors alike, so it can favour a method that fails the "
            "rare class."
        )
        sections.append(Section("AURC, beside the class areas", [why], table.html()))
    if added:
        table = added_table(titled(added_areas), added, "full_sample")[1]
        sections.append(Section("Risk areas of your scores", table=table.html()))
    if "c_sum" in assessment.cases.scores:
        profiles = titled(
            {model: asymmetry(p) for model, p in assessment.models.items()}
        )
        caption = (
            "Their variance in each predicted class, at like distances from the "
            "threshold."
        )
        drawn = figures.asymmetry(profiles)
        exhibit = Exhibit(
            "asymmetry", "Where the members disagree", caption=caption, content=drawn
        )
        sections.append(exhibit.write(folder))
    return [section._replace(part="The paper's exhibits") for section in sections]


def _kept(curves: ByModel, added: Mapping[str, str]) -> Typeset:
    header = [
        "At 30% deferral",
        "Positives deferred",
        "Positives kept",
        "Found",
        "Missed",
    ]
    rows: list[list[Cell]] = []
    for model, table in curves.items():
        positives = table["tp"].iloc[0] + table["fn"].iloc[0]
        rows += [[model]] if len(curves) > 1 else []
        for row in table[table["rate"] == HEADLINE_RATE].itertuples():
            kept = row.tp + row.fn
            counts = map(count, (positives - kept, kept, row.tp, row.fn, row.fp))
            shares = (number(value, 2) for value in (row.sensitivity, row.specificity))
            rows.append([method_labels(added)[row.method], *counts, *shares])
    note = (
        "Sensitivity and specificity are among the kept, so they can rest on very few "
        "patients."
    )
    return Typeset(
        "", [Part([*header, "False alarms", "Sensitivity", "Specificity"], rows)], note
    )
