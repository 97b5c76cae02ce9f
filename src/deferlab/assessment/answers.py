"""Risk and coverage for any classifier, from its probabilities or from its answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from deferlab.assessment.columns import Columns, numbers_in, patients_in
from deferlab.assessment.decision_table import without_hidden
from deferlab.errors import InputError
from deferlab.files.patients import repeated_patients
from deferlab.files.table import Table
from deferlab.perclass.class_columns import ClassColumns
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.cautions import worse_than_chance
from deferlab.selective.comparison import overall_table, risk_table, why_untested
from deferlab.selective.curves import risk_curves
from deferlab.selective.levels import levels_of
from deferlab.selective.methods import Method, class_methods


@dataclass(frozen=True, kw_only=True)
class Answers:
    """A classifier's answers, and how well each method picks out the wrong ones."""

    cases: Predictions
    methods: list[Method]
    areas: pd.DataFrame
    curves: pd.DataFrame
    # A sentence for each score that defers the right answers first.
    backward_scores: list[str]
    warnings: list[str]

    @classmethod
    def read(
        cls, table: Table, columns: Columns, *, rate: float, resamples: int, seed: int
    ) -> Self:
        """Assess a table with a column for each class, or else with right and wrong
        answers.

        The curves have every whole percentage, and `rate`.
        """
        read = _read_classes if columns.classes else _read_answers
        cases, methods = read(table, columns)
        _refuse_namesakes(methods)
        classes = {
            k: cases.classes[k] for k in np.unique(cases.y).tolist() if cases.classes
        }
        areas = _areas(
            cases,
            methods,
            classes=classes,
            bootstrap=Bootstrap(resamples, seed, cases.groups),
        )
        warnings = why_untested(cases, cases.groups, has_overall=True)
        if cause := repeated_patients(
            table, columns.outcome.name, y=cases.y, group=columns.group
        ):
            warnings.append(f"The intervals may be too sure, because {cause}.")
        return cls(
            cases=cases,
            methods=methods,
            areas=without_hidden(areas, cases),
            curves=risk_curves(
                cases,
                methods,
                classes=classes,
                rates=sorted({rate, *np.arange(100) / 100}),
            ),
            backward_scores=_backward_scores(cases, methods, columns),
            warnings=warnings,
        )


def _read_answers(table: Table, columns: Columns) -> tuple[Predictions, list[Method]]:
    # Every answer is class 0, and a wrong one's truth is class 1.
    is_right = columns.outcome.read(table).label.to_numpy()
    certain = np.tile([1.0, 0], (len(is_right), 1))
    cases = Predictions(certain, label=1 - is_right, **patients_in(table, columns))
    confidences = numbers_in(table, columns.confidences)
    methods = [Method(name, -values) for name, values in confidences.items()]
    return cases, methods + _own_scores(table, columns)


def _read_classes(table: Table, columns: Columns) -> tuple[Predictions, list[Method]]:
    if columns.outcome.negative:
        raise InputError("--classes keeps every class: leave out --negative")
    read = ClassColumns.read(table, columns.outcome.name, columns.classes)
    listed = read.split(columns.critical) if columns.critical else []
    cases = Predictions(
        read.probabilities,
        label=read.label,
        classes=tuple(read.names),
        critical=tuple(read.numbers([*listed, *columns.outcome.positive])),
        **patients_in(table, columns),
    )
    return cases, class_methods(cases, _own_scores(table, columns))


def _own_scores(table: Table, columns: Columns) -> list[Method]:
    return [
        Method(name, values)
        for name, values in numbers_in(table, columns.scores).items()
    ]


def _refuse_namesakes(methods: Sequence[Method]) -> None:
    names = [method.name for method in methods]
    if taken := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two scores would be named {taken[0]!r}: rename the column")


def _backward_scores(
    cases: Predictions, methods: Sequence[Method], columns: Columns
) -> list[str]:
    found = [
        text
        for method in methods
        if not method.class_conditioned and method.name != "miss_risk"
        for text in worse_than_chance(method, cases)
    ]
    if found and not columns.classes:
        found.append("--confidence keeps its highest values, and --score defers them.")
    return found


def _areas(
    cases: Predictions,
    methods: list[Method],
    classes: dict[int, str],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Test against the first method: overall, in each class, and in each subgroup."""
    first = methods[0].name
    everyone = {"by": "", "level": ""}
    tables = [
        overall_table(cases, methods, reference=first, bootstrap=bootstrap).assign(
            **everyone
        )
    ]
    if classes:
        by_class = risk_table(
            cases,
            methods,
            reference=first,
            classes=classes,
            rates=[0, 1],
            bootstrap=bootstrap,
        ).assign(**everyone)
        tables.append(by_class.query("support == 'full' and metric != 'augrc'"))
    for by, levels in cases.subgroups.items():
        for level in levels_of(levels)[1]:
            rows = levels == level
            part = Predictions(cases.probabilities[rows], label=cases.y[rows])
            own = [
                replace(method, score=method.scores(cases)[rows]) for method in methods
            ]
            within = replace(
                bootstrap, groups=None if cases.groups is None else cases.groups[rows]
            )
            tables.append(
                overall_table(part, own, reference=first, bootstrap=within).assign(
                    by=by, level=level
                )
            )
    return pd.concat(tables, ignore_index=True)
