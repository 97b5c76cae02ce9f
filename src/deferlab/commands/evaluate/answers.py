"""`evaluate` for any classifier: from each class's probability, or from right and wrong answers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr

from deferlab.assessment.decision_table import without_hidden
from deferlab.commands import inputs
from deferlab.commands.console import check_outputs, conclude
from deferlab.commands.evaluate.columns import Columns, numbers_in, patients_in
from deferlab.errors import InputError
from deferlab.files.reading import Source
from deferlab.files.table import Table
from deferlab.files.writing import write_table
from deferlab.perclass.policies import miss_risk
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap, too_few_groups
from deferlab.selective.comparison import overall_table, risk_curves, risk_table
from deferlab.selective.levels import levels_of
from deferlab.selective.methods import HEADLINE_RATE, Method
from deferlab.storage import written_together

# With a queue for each class, a resample's cost grows with the square of their number.
_MOST_QUEUES = 10
_FILES = ("report.html", "areas.csv", "curves.csv")


class Form(NamedTuple):
    """Either `classes` or `confidences` names columns."""

    classes: Sequence[str]
    critical: str | None
    confidences: Sequence[str]
    rate: str | None


def evaluate(
    source: Source, columns: Columns, form: Form, out: Path, resamples: int, seed: int
) -> None:
    check_outputs([out / name for name in _FILES], source.file)
    rate = inputs.share(form.rate, "--rate") or HEADLINE_RATE
    table = source.read(columns.outcome.name, *form.confidences, *columns.scores, *columns.by)
    cases, methods = _read(table, columns, form)
    classes = {k: cases.classes[k] for k in np.unique(cases.y).tolist() if cases.classes}
    areas = _areas(cases, methods, classes, Bootstrap(resamples, seed, cases.groups))
    areas = without_hidden(areas, cases)
    curves = risk_curves(cases, methods, classes, sorted({rate, *np.arange(100) / 100}))
    wrong = f"Of {len(cases):,} answers, {(cases.predicted != cases.y).mean():.1%} are wrong."
    notes = [f"{wrong} Intervals are from {resamples} resamples, seed {seed}.", *table.notes]
    if cases.n_classes > _MOST_QUEUES:
        notes.append(f"CCR is left out, since there are more than {_MOST_QUEUES} classes.")
    warnings = too_few_groups(cases.groups)
    if cause := inputs.repeated_patients(table, columns.outcome.name, cases.y, columns.group):
        warnings.append(f"The intervals may be too sure, because {cause}.")

    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report.assessment.answers_page import AnswersPage

    page = AnswersPage(cases, methods, areas, curves, rate)
    with written_together(out, _FILES) as folder:
        write_table(areas, folder / "areas.csv")
        write_table(curves, folder / "curves.csv")
        page.write(notes, warnings, folder)
    lines = [*notes, "", page.overall.parts[0].text(), ""]
    conclude(lines, warnings, f"The report is {out / 'report.html'}")


def _read(table: Table, columns: Columns, form: Form) -> tuple[Predictions, list[Method]]:
    fields, own = patients_in(table, columns), numbers_in(table, columns.scores)
    if form.confidences:
        # Every answer is class 0, and a wrong one's truth is class 1.
        is_right = columns.outcome.read(table).label.to_numpy()
        cases = Predictions(np.tile([1.0, 0], (len(is_right), 1)), label=1 - is_right, **fields)
        scores = {name: -values for name, values in numbers_in(table, form.confidences).items()}
        return cases, [Method(name, values) for name, values in (scores | own).items()]
    read = inputs.Classes.read(table, columns.outcome.name, form.classes)
    critical = tuple(read.numbers(form.critical.split(",") if form.critical else []))
    fields |= {"classes": tuple(read.names), "critical": critical}
    cases = Predictions(read.probabilities, label=read.label, **fields)
    p = cases.probabilities
    scores = {"entropy": entr(p).sum(axis=1), "neg_msp": 1 - p.max(axis=1)}
    if taken := own.keys() & {*scores, "miss_risk"}:
        raise InputError(f"a score of our own is named {taken.pop()!r} too: rename the column")
    methods = [Method(name, values) for name, values in (scores | own).items()]
    if cases.n_classes <= _MOST_QUEUES:
        methods += [Method(f"{m.name}_ccr", m.score, class_conditioned=True) for m in methods]
    return cases, methods + ([Method("miss_risk", miss_risk(cases))] if critical else [])


def _areas(
    cases: Predictions, methods: list[Method], classes: dict[int, str], bootstrap: Bootstrap
) -> pd.DataFrame:
    """Against the first method: the overall areas, each class's, and each subgroup's overall."""
    first, everyone = methods[0].name, {"by": "", "level": ""}
    tables = [overall_table(cases, methods, first, bootstrap).assign(**everyone)]
    if classes:
        by_class = risk_table(cases, methods, first, classes, [0, 1], bootstrap).assign(**everyone)
        tables.append(by_class.query("support == 'full' and metric != 'augrc'"))
    for by, levels in cases.subgroups.items():
        for level in levels_of(levels)[1]:
            rows = levels == level
            part = Predictions(cases.probabilities[rows], label=cases.y[rows])
            own = [replace(method, score=method.scores(cases)[rows]) for method in methods]
            within = replace(bootstrap, groups=None if cases.groups is None else cases.groups[rows])
            tables.append(overall_table(part, own, first, within).assign(by=by, level=level))
    return pd.concat(tables, ignore_index=True)
