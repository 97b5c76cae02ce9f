"""`evaluate` for any classifier: from each class's probability, or from right and wrong answers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.assessment.decision_table import without_hidden
from deferlab.commands import inputs
from deferlab.commands.console import check_outputs, conclude
from deferlab.commands.evaluate.columns import Columns, numbers_in, patients_in
from deferlab.errors import InputError
from deferlab.files.reading import InputFile
from deferlab.files.table import Table
from deferlab.files.writing import write_table
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap, too_few_groups
from deferlab.selective.cautions import worse_than_chance
from deferlab.selective.comparison import overall_table, risk_table
from deferlab.selective.curves import risk_curves
from deferlab.selective.levels import levels_of
from deferlab.selective.methods import HEADLINE_RATE, MOST_QUEUES, Method, class_methods
from deferlab.storage import written_together

_FILES = ("report.html", "areas.csv", "curves.csv")


class Form(NamedTuple):
    """Without `classes`, the outcome says whether each answer was right."""

    classes: Sequence[str]
    critical: str | None
    confidences: Sequence[str]
    rate: str | None


def evaluate(
    source: InputFile, columns: Columns, form: Form, out: Path, resamples: int, seed: int
) -> None:
    check_outputs([out / name for name in _FILES], source.file)
    rate = inputs.share(form.rate, "--rate") or HEADLINE_RATE
    table = source.read(columns.outcome.name, *form.confidences, *columns.scores, *columns.by)
    read = _read_classes if form.classes else _read_answers
    cases, methods = read(table, columns, form)
    _refuse_namesakes(methods)
    lead = " ".join(_backward_scores(cases, methods, form))
    classes = {k: cases.classes[k] for k in np.unique(cases.y).tolist() if cases.classes}
    areas = _areas(cases, methods, classes, Bootstrap(resamples, seed, cases.groups))
    areas = without_hidden(areas, cases)
    curves = risk_curves(cases, methods, classes, sorted({rate, *np.arange(100) / 100}))
    wrong = f"Of {len(cases):,} answers, {(cases.predicted != cases.y).mean():.1%} are wrong."
    notes = [f"{wrong} Intervals are from {resamples} resamples, seed {seed}.", *table.notes]
    if cases.n_classes > MOST_QUEUES:
        notes.append(f"CCR is left out, since there are more than {MOST_QUEUES} classes.")
    warnings = too_few_groups(cases.groups)
    if cause := inputs.repeated_patients(table, columns.outcome.name, cases.y, columns.group):
        warnings.append(f"The intervals may be too sure, because {cause}.")

    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report.assessment.answers_page import AnswersPage

    page = AnswersPage(cases, methods, areas, curves, rate)
    with written_together(out, _FILES) as folder:
        write_table(areas, folder / "areas.csv")
        write_table(curves, folder / "curves.csv")
        page.write(lead, notes, warnings, folder)
    lines = [*filter(None, [lead]), *notes, "", page.overall.parts[0].text(), ""]
    conclude(lines, warnings, f"The report is {out / 'report.html'}")


def _read_answers(table: Table, columns: Columns, form: Form) -> tuple[Predictions, list[Method]]:
    # Every answer is class 0, and a wrong one's truth is class 1.
    is_right = columns.outcome.read(table).label.to_numpy()
    certain = np.tile([1.0, 0], (len(is_right), 1))
    cases = Predictions(certain, label=1 - is_right, **patients_in(table, columns))
    confidences = numbers_in(table, form.confidences)
    methods = [Method(name, -values) for name, values in confidences.items()]
    return cases, methods + _own_scores(table, columns)


def _read_classes(table: Table, columns: Columns, form: Form) -> tuple[Predictions, list[Method]]:
    if columns.outcome.negative:
        raise InputError("--classes keeps every class: leave out --negative")
    read = inputs.Classes.read(table, columns.outcome.name, form.classes)
    listed = read.split(form.critical) if form.critical else []
    cases = Predictions(
        read.probabilities,
        label=read.label,
        classes=tuple(read.names),
        critical=tuple(read.numbers([*listed, *columns.outcome.positive])),
        **patients_in(table, columns),
    )
    return cases, class_methods(cases, _own_scores(table, columns))


def _own_scores(table: Table, columns: Columns) -> list[Method]:
    return [Method(name, values) for name, values in numbers_in(table, columns.scores).items()]


def _refuse_namesakes(methods: Sequence[Method]) -> None:
    names = [method.name for method in methods]
    if taken := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two scores would be named {taken[0]!r}: rename the column")


def _backward_scores(cases: Predictions, methods: Sequence[Method], form: Form) -> list[str]:
    found = [
        text
        for method in methods
        if not method.class_conditioned and method.name != "miss_risk"
        for text in worse_than_chance(method, cases)
    ]
    if found and not form.classes:
        found.append("--confidence keeps its highest values, and --score defers them.")
    return found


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
