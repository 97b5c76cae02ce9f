"""A cohort's cross-validated or external predictions, as sections of the workflow's
report.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from deferlab import __version__
from deferlab.assessment.assessment import Assessment
from deferlab.config.cohort import Cohort
from deferlab.errors import listing
from deferlab.report.assessment.decision_page import write_assessment
from deferlab.report.page import Section
from deferlab.triage.lists import TRAINED


def cohort_sections(
    assessment: Assessment,
    entry: Cohort,
    folder: Path,
    *,
    is_external: bool,
    left_out: Mapping[str, str],
) -> list[Section]:
    """Give the model's accuracy, and then the comparison of methods.

    `left_out` has the reason for each added method that cannot score these rows.
    """
    cases = assessment.cases
    first, *rest = write_assessment(assessment, folder, leads_with_accuracy=True)
    if not is_external:
        scored = "Each patient is scored by the models that did not train on them."
    elif is_trained := int(cases.scores.get(TRAINED, np.zeros(1)).sum()):
        scored = f"Training saw {is_trained:,} of these rows."
    else:
        scored = "None of these rows was found among the training rows."
    notes = (
        (*cases.notes, "The threshold is the development cohort's.")
        if is_external
        else ()
    )
    origin = [
        _origin(entry, is_external),
        scored,
        *notes,
        f"Made by deferlab {__version__}.",
    ]
    part = (
        f"{entry.name}: {'external validation' if is_external else 'cross-validation'}"
    )
    absent = [
        f"The method {name} is left out here: {why}." for name, why in left_out.items()
    ]
    sections = [
        first._replace(paragraphs=[" ".join(origin), *absent, *first.paragraphs]),
        *rest,
    ]
    return [section._replace(part=part) for section in sections]


def _origin(entry: Cohort, is_external: bool) -> str:
    external = entry.external
    files = (
        entry.external_files if is_external and entry.external_files else entry.files
    )
    source = (
        ", ".join(Path(file).name for file in files) or f"SurvSet's {entry.survset}"
    )
    if external and external.column:
        verb = "is" if is_external else "is not"
        source += f" where {external.column} {verb} {listing(external.values)}"
    if entry.time:
        outcome = f"{entry.event!r} by a {entry.time!r} of {entry.horizon[0]:g}"
    else:
        outcome = repr(entry.outcome or "converted")
    return f"From {source}, with the outcome {outcome}."
