"""The clinician's sections for a user's cohort, which open the workflow's report."""

from pathlib import Path

from deferlab import __version__
from deferlab.config.cohort import Cohort
from deferlab.errors import listing
from deferlab.report.decision_page import write_assessment
from deferlab.report.page import Section
from deferlab.selective.assessment import Assessment
from deferlab.selective.calibration import cautions


def cohort_sections(
    assessment: Assessment, entry: Cohort, folder: Path, is_external: bool
) -> list[Section]:
    cases = assessment.cases
    first, *rest = write_assessment(assessment, folder, [*cases.warnings, *cautions(cases)])
    notes = cases.notes if is_external else ()
    origin = " ".join([_origin(entry, is_external), *notes, f"Made by deferlab {__version__}."])
    part = f"{entry.name}: {'external validation' if is_external else 'held-out predictions'}"
    sections = [first._replace(paragraphs=[origin, *first.paragraphs]), *rest]
    return [section._replace(part=part) for section in sections]


def _origin(entry: Cohort, is_external: bool) -> str:
    external = entry.external
    files = entry.external_files if is_external and entry.external_files else entry.files
    source = ", ".join(Path(file).name for file in files) or f"SurvSet's {entry.survset}"
    if external and external.column:
        source += (
            f" where {external.column} is {'' if is_external else 'not '}{listing(external.values)}"
        )
    if entry.time:
        outcome = f"{entry.event!r} by a {entry.time!r} of {entry.horizon[0]:g}"
    else:
        outcome = repr(entry.outcome or "converted")
    scored = (
        "No training saw these rows, and the threshold is the development cohort's."
        if is_external
        else "Each patient is scored by the models that did not train on them."
    )
    return f"From {source}, with the outcome {outcome}. {scored}"
