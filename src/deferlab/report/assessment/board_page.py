"""What a hospital's board reads first: the verdict, the rule, the patients and the warnings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from deferlab.assessment.limits import Trial
from deferlab.checks import Flags
from deferlab.files.patients_file import what_may_leave
from deferlab.model.external_rows import trial_on
from deferlab.model.fitted_model import FittedModel, Headcount
from deferlab.model.kept_copies import kept_path
from deferlab.model.model_file import describe_model
from deferlab.model.summary import left_out
from deferlab.predictions import Predictions
from deferlab.report.assessment.limits_page import subgroup_sections, trained_on, verdict_section
from deferlab.report.page import Section
from deferlab.report.typeset import Part, Typeset
from deferlab.selective.calibration import cautions
from deferlab.triage.lists import TRAINED
from deferlab.triage.promise import promise, rule_and_reviews

# Of the papers' exhibits, those that stay on the board's page.
_FOR_A_BOARD = ("fig6", "table2", "tableA1", "tableS1")
_FATES = (
    "The model gives each patient a probability of the outcome. A patient below the lower cut-off "
    "is cleared, one above the higher is flagged, and a clinician reviews the rest. A positive "
    "patient is one who has the outcome."
)


class CohortRun(NamedTuple):
    """What a run made of one of the user's cohorts."""

    pooled: Predictions
    model_file: str | None
    external: Predictions | None


class Board(NamedTuple):
    verdicts: list[Section]
    details: list[Section]

    @property
    def lines(self) -> list[str]:
        """For the terminal."""
        texts = ((f"{each.title} {each.lead}", *each.paragraphs) for each in self.verdicts)
        return [line for text in texts for line in text]


def board(runs: Sequence[CohortRun], warnings: Sequence[str]) -> Board:
    """Every cohort's verdict comes before any cohort's details."""
    verdicts, details, warnings = [], [], list(warnings)
    for pooled, model_file, external in runs:
        found = [*pooled.warnings, *(f"In cross-validation: {text}" for text in cautions(pooled))]
        sections = []
        if model_file:
            model, versions = describe_model(model_file)
            trial = trial_on(external, model, model.cutoffs) if model.cutoffs and external else None
            verdicts += [_verdict(model, trial)] if model.cutoffs else []
            by_subgroup = subgroup_sections(trial) if trial else []
            identity = _identity(model, Path(model_file), versions)
            sections = [_rule(model), *by_subgroup, _patients(model, external), identity]
            found += [f"In fitting: {text}" for text in model.warnings]
            found += model.cutoffs.closed_exits() if model.cutoffs else []
        if external:
            is_trained = _is_trained(external)
            seen = [trained_on(is_trained)] if is_trained.any() else []
            texts = [*seen, *external.warnings, *cautions(external)]
            found += [f"In the external rows: {text}" for text in texts]
        details += [section._replace(part=f"{pooled.name}: the rule") for section in sections]
        warnings += [f"{pooled.name}: {text}" for text in found]
    listed = list(dict.fromkeys(warnings))
    every_warning = Section("Warnings", [] if listed else ["This run gave none."], warnings=listed)
    return Board(verdicts, [*details, every_warning._replace(part="The whole run")])


def divide_exhibits(
    exhibits: Mapping[str, Section],
) -> tuple[dict[str, Section], dict[str, Section]]:
    """Divide the papers' exhibits into those for the board's page and those for a second."""
    kept = {name: each for name, each in exhibits.items() if name in _FOR_A_BOARD}
    moved = {name: each for name, each in exhibits.items() if name not in kept}
    return kept, moved


def link_to_exhibits(page: str) -> Section:
    """Make the section that links to the second page."""
    text = "The other figures and tables of the two papers, made from these patients, are here:"
    return Section("The papers' exhibits", [text], link=page)


def _is_trained(external: Predictions) -> Flags:
    return external.scores[TRAINED].astype(bool)


def _verdict(model: FittedModel, trial: Trial | None) -> Section:
    title = f"Did the limits of {model.name} hold for the external patients?"
    if trial:
        return verdict_section(trial, title)
    why = (
        "Every patient either trained the model or set its cut-offs, so none can test the rule. "
        "Name `external` rows in the config, or run `deferlab evaluate` on a later list once its "
        "outcomes are known."
    )
    title = f"Did the limits of {model.name} hold?"
    return Section(title, [why], lead="The limits are not yet tested.", tone="open")


def _rule(model: FittedModel) -> Section:
    if not model.cutoffs:
        none = "The cohort has no `limits`, so its model holds no cut-offs and promises nothing."
        return Section("What it promises", [none])
    promised = promise(model.cutoffs, model.origin)
    text = [_FATES, rule_and_reviews(model.cutoffs), *promised.lines]
    return Section("What it does and promises", text, warnings=promised.warnings)


def _patients(model: FittedModel, external: Predictions | None) -> Section:
    cutoffs = model.cutoffs
    roles = {
        "Trained the model": model.trained_on,
        "Held back, to set the cut-offs": cutoffs
        and Headcount(cutoffs.patients, cutoffs.positives, cutoffs.negatives),
        "External, to validate": external and Headcount.of(external.y, external.groups),
    }
    rows = [[role, *(f"{n:,}" for n in counts)] for role, counts in roles.items() if counts]
    table = Typeset("", [Part(["Role", "Patients", "Positive", "Negative"], rows)])
    return Section("The patients", table=table.html())


def _identity(model: FittedModel, path: Path, versions: dict[str, str]) -> Section:
    cutoffs = f", and that of its cut-offs is {model.cutoffs.id}" if model.cutoffs else ""
    text = [
        f"Its ID is {model.id}{cutoffs}. Every list that it makes says so, in the column "
        "deferlab_rule.",
        *left_out(model),
    ]
    if model.cutoffs and model.cutoffs.why_refused:
        text.append("It broke a limit, and so there is no file to deploy.")
    else:
        kept = kept_path(path)
        text.append(f"The file to deploy is models/{kept.name}. {what_may_leave(kept)}")
    made_with = ", ".join(map(" ".join, versions.items()))
    return Section("The model", [*text, f"It was made with {made_with}."])
