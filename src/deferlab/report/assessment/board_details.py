"""The lower part of the board's page: the rule, its patients, its accuracy and its
warnings.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deferlab import checks
from deferlab.assessment.accuracy import accuracy_table
from deferlab.checks import Floats, Integers
from deferlab.data.feature_schema import Feature
from deferlab.files.patients_file import what_may_leave
from deferlab.model.examination import Examination
from deferlab.model.fitted_model import FittedModel
from deferlab.provenance import NUMERICAL, versions
from deferlab.report.assessment import figures
from deferlab.report.assessment.decision_page import ACCURACY_TITLE, accuracy_in_words
from deferlab.report.page import Section
from deferlab.report.style import rendered
from deferlab.report.typeset import Part, Typeset
from deferlab.report.wording import count_and_share, median_and_quartiles
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.headcount import Headcount
from deferlab.selective.levels import SMALLEST_SHOWN, levels_to_hide
from deferlab.triage.promise import instructions, promise

_HOW_IT_DECIDES = (
    "The model gives each patient a probability of the outcome. A patient below the "
    "lower cut-off is cleared, one above the higher is flagged, and a clinician "
    "reviews the rest. No one is cleared who is unlike the patients that the model "
    "knows. A positive patient is one who has the outcome."
)
_ROC_AND_CALIBRATION = (
    "On the left is the ROC curve. On the right, each point is a group of patients "
    "with similar predictions, and a calibrated model's points lie on the diagonal."
)
_TRAINED_ON = "Trained on"
_HELD_BACK = "Held back"
_EXTERNAL = "External"
_FEATURES_DESCRIBED = 20
_LEVELS_DESCRIBED = 6
_RESAMPLES = 1000


def the_rule(model: FittedModel) -> Section | None:
    """State the one rule, and what it promises."""
    if not (cutoffs := model.cutoffs):
        return None
    promised = promise(cutoffs, model.origin)
    text = [_HOW_IT_DECIDES, instructions(cutoffs), *promised.lines]
    return Section("The rule, and its conditions", text, warnings=promised.warnings)


def the_patients(examination: Examination) -> Section:
    """Count and describe those who were trained on, held back and tested."""
    train = examination.division.train.sample
    roles = {_TRAINED_ON: (train.values, train.label, train.groups)}
    for role, scored in (
        (_HELD_BACK, examination.held),
        (_EXTERNAL, examination.external),
    ):
        if scored:
            roles[role] = scored.values, scored.cases.y, scored.cases.groups
    counts = [Headcount.of(label, groups) for _, label, groups in roles.values()]
    rows = [
        ["Patients", *(f"{each.patients:,}" for each in counts)],
        [
            "With the outcome",
            *(f"{n.positives:,} ({n.positives / n.patients:.1%})" for n in counts),
        ],
    ]
    schema = list(examination.model.schema)
    names = [feature.name for feature in schema]
    ranked = names if examination.importance is None else examination.importance.index
    patients = [
        checks.groups(groups, len(label)) for _, label, groups in roles.values()
    ]
    for place in sorted(map(names.index, ranked[:_FEATURES_DESCRIBED])):
        columns = [values[:, place] for values, _, _ in roles.values()]
        rows += _describe(schema[place], columns, patients)
    note = (
        "A number is given as its median and quartiles, and a category by its "
        f"commonest levels, in rows. A level of under {SMALLEST_SHOWN} patients is not "
        "shown, and neither is one that would reveal it."
    )
    if len(schema) > _FEATURES_DESCRIBED:
        note += (
            f" These are {_FEATURES_DESCRIBED} of the model's {len(schema):,} features."
        )
    text = (
        "The held-back patients set the cut-offs, and only external ones can test them."
    )
    paragraphs = [" ".join([text, *examination.cohort.dataset.notes])]
    external = examination.cohort.external
    if external and (censoring := external.cases.outcome.censoring):
        paragraphs.append(
            f"The external patients have a draw of their own. {censoring}"
        )
    table = Typeset("", [Part(["", *roles], rows)], note)
    return Section("The patients", paragraphs, table.html())


def _describe(
    feature: Feature, columns: list[Floats], patients: list[Integers]
) -> Iterator[list[str]]:
    """Yield a feature's rows of the table, with a cell for each role."""
    if feature.levels is None and set(columns[0][~np.isnan(columns[0])]) == {0, 1}:
        # A yes or no that is written as a number.
        feature = replace(feature, levels=["0", "1"])
    if feature.levels is None:
        yield [
            feature.name,
            *(
                _median(column, who)
                for column, who in zip(columns, patients, strict=True)
            ),
        ]
        return
    cells = [
        _shares(column, who) for column, who in zip(columns, patients, strict=True)
    ]
    commonest = pd.Series(columns[0]).value_counts().index[:_LEVELS_DESCRIBED]
    # A level that is hidden in every role is not even named.
    for code in sorted(
        code for code in commonest if any(code in each for each in cells)
    ):
        name = f"{feature.name}: {feature.levels[int(code)]}"
        yield [name, *(each.get(code, "not shown") for each in cells)]


def _median(column: Floats, patient: Integers) -> str:
    is_known = ~np.isnan(column)
    if len(np.unique(patient[is_known])) < SMALLEST_SHOWN:
        return "not shown"
    return median_and_quartiles(pd.Series(column[is_known]))


def _shares(column: Floats, patient: Integers) -> Mapping[float, str]:
    """Give the count and the share of each code that may be shown."""
    is_known = ~np.isnan(column)
    codes = pd.Series(column[is_known])
    hidden = levels_to_hide(codes, patient[is_known])
    return {
        code: count_and_share(codes == code)
        for code in codes.unique()
        if str(code) not in hidden
    }


def the_accuracy(examination: Examination) -> Section | None:
    """Show how well the model ranks and is calibrated, on patients whom it never
    trained on.
    """
    both = {_HELD_BACK: examination.held, _EXTERNAL: examination.external}
    samples = {role: scored.cases for role, scored in both.items() if scored}
    if not samples:
        return None
    tables = [
        accuracy_table({role: cases}, Bootstrap(_RESAMPLES, 42, cases.groups))
        for role, cases in samples.items()
    ]
    by_role = accuracy_in_words(pd.concat(tables), with_differences=False)
    # With a row for each measure, the table fits a narrow page.
    header, *rows = zip(by_role.parts[0].header, *by_role.parts[0].rows, strict=True)
    table = by_role._replace(parts=[Part(["", *header[1:]], rows)])
    section = Section(ACCURACY_TITLE, [_ROC_AND_CALIBRATION], table.html())
    return section.with_image(rendered(figures.accuracy(samples, marks_tau=False)))


def the_warnings(examination: Examination) -> Section:
    """List every warning about the cohort, the fit and the external rows."""
    found = examination.warnings
    return Section("Warnings", [] if found else ["There are none."], warnings=found)


def the_file(model: FittedModel, file_name: str | None) -> Section:
    """Say how the model is known, and which file to deploy."""
    cutoffs = (
        f", and that of its cut-offs is {model.cutoffs.id}" if model.cutoffs else ""
    )
    text = [
        f"Its ID is {model.id}{cutoffs}. Every list that it makes says so, in the "
        "column deferlab_rule.",
    ]
    if model.cutoffs and model.cutoffs.is_broken:
        text.append("It broke a limit, and so there is no file to deploy.")
    elif file_name:
        text.append(
            f"The file to deploy is {file_name}. {what_may_leave(Path(file_name))}"
        )
    made_with = ", ".join(map(" ".join, versions("deferlab", *NUMERICAL).items()))
    return Section("The model", [" ".join([*text, f"It was made with {made_with}."])])
