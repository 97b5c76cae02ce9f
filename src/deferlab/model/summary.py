"""What is said of a fit, before it and after it."""

from collections.abc import Sequence
from pathlib import Path

from deferlab.data.cohort_data import CohortData
from deferlab.ensemble.recipe import Recipe
from deferlab.errors import listing
from deferlab.files.outcomes import OutcomeDefinition
from deferlab.files.patients_file import what_may_leave
from deferlab.model.division import Division
from deferlab.model.fitted_model import FittedModel
from deferlab.model.stored_rows import is_kernel_svc
from deferlab.selective.headcount import Headcount
from deferlab.selective.umbrella import describe_missing_cutoffs
from deferlab.selective.verdicts import LIMIT_NAMES, why_refused


def describe_plan(
    cohort: CohortData, division: Division, recipes: Sequence[Recipe]
) -> list[str]:
    """Say what was found in a cohort, and what a fit will do with it."""
    dataset = cohort.dataset
    lines = [outcome_in_words(dataset.outcome), *dataset.notes]
    is_category = dataset.features.dtypes == "category"
    for kind, chosen in (("numbers", ~is_category), ("categories", is_category)):
        if chosen.any():
            names = dataset.features.columns[chosen]
            lines.append(
                f"Features that are {kind} ({len(names):,}): {listing(names, 30)}."
            )
    roles = {"To train on": division.train.sample, "To hold back": division.held.sample}
    counts = {
        role: Headcount.of(each.label, each.groups) for role, each in roles.items()
    }
    if cohort.external:
        cases = cohort.external.cases
        counts["To test on"] = Headcount.of(
            cases.outcome.label.to_numpy(), cases.groups
        )
    lines += [
        f"{role}: {count.patients:,} patients, of whom {count.positives:,} have the "
        "outcome."
        for role, count in counts.items()
        if count.patients
    ]
    learners = [recipe for recipe in recipes if not is_kernel_svc(recipe)]
    how = (
        "tuned by a search"
        if any(each.searches for each in learners)
        else "with fixed settings"
    )
    labels = ", ".join(recipe.learner.label for recipe in learners)
    return [*lines, f"The learners, {how}: {labels}."]


def outcome_in_words(outcome: OutcomeDefinition | None) -> str:
    """Say who counts as having the outcome."""
    if outcome is None:
        return ""
    *others, last = map(repr, outcome.positive)
    labels = f"{', '.join(others)} or {last}" if others else last
    by_when = (
        f", and {outcome.time} is at most {outcome.horizon:g}"
        if outcome.horizon
        else ""
    )
    return f"A patient has the outcome if {outcome.column} is {labels}{by_when}."


def summary_of_fit(model: FittedModel, path: Path) -> list[str]:
    """Say what the model lacks, whether its limits held, and which file to deploy, if
    any.
    """
    lines = [f"{model.name}: {line}" for line in left_out(model)]
    if cutoffs := model.cutoffs:
        lines += [
            f"Warning: {model.name}: {line}"
            for line in describe_missing_cutoffs(cutoffs)
        ]
        for name, verdict in (cutoffs.provenance.verdicts or {}).items():
            limit = f"the limit on {LIMIT_NAMES[name]}"
            lines.append(
                f"{model.name}: on the external patients, {limit} is {verdict}."
            )
        if cutoffs.is_broken:
            return [
                *lines,
                f"{model.name}: {why_refused(cutoffs.provenance.broken_limits)}",
            ]
    return [
        *lines,
        f"{model.name}: the model to deploy is {path}",
        what_may_leave(path),
    ]


def left_out(model: FittedModel) -> list[str]:
    """Name the learners that the model does without, if there are any."""
    if not model.left_out:
        return []
    return [
        f"The model leaves out {listing(model.left_out)}, which would store patients' "
        "rows."
    ]
