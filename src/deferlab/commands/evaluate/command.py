from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from warnings import catch_warnings

import numpy as np
import pandas as pd

from deferlab import __version__, checks
from deferlab.assessment.assessment import TABLES, Assessment
from deferlab.assessment.decision_table import without_hidden
from deferlab.assessment.limits import Trial
from deferlab.commands import inputs
from deferlab.commands.console import check_outputs, conclude, printed_warnings
from deferlab.commands.evaluate.columns import Columns, added_methods, read_models, read_outcomes
from deferlab.commands.horizons import check_time_flags
from deferlab.errors import InputError, listing
from deferlab.files.outcomes import OutcomeColumn
from deferlab.files.patients import patient_ids
from deferlab.files.reading import InputFile
from deferlab.files.table import Table
from deferlab.files.writing import write_table
from deferlab.follow_up.sample import as_warning
from deferlab.model.model_file import load_cutoffs
from deferlab.predictions import Predictions
from deferlab.report.assessment.limits_page import subgroup_sections, verdict_section
from deferlab.report.page import Section, Sections, write_page
from deferlab.selective.cautions import cautions, worse_than_chance
from deferlab.selective.comparison import compare_methods
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.decisions import Reviewer
from deferlab.selective.methods import COMPARED, Method
from deferlab.selective.origin import Origin
from deferlab.storage import written_together
from deferlab.triage.list_reading import read_risks, unfamiliar_rows
from deferlab.triage.lists import Risks, describe_trained, promise_for
from deferlab.triage.promise import rule
from deferlab.triage.rule_outcome import horizon_note, name_labels, with_the_rules_horizon

_FILES = (
    "report.html",
    *TABLES,
    *(f"{name}.csv" for name in ("curves", "areas", "added_areas", "verdicts")),
    *(f"figures/{name}.{kind}" for name in ("subgroups", "asymmetry") for kind in ("png", "pdf")),
)


def evaluate(
    source: InputFile,
    columns: Columns,
    out: Path,
    tau: float | None,
    rate: str | None,
    cutoffs_file: Path | None,
    reviewer: str | None,
    aurc: bool,
    resamples: int,
    seed: int,
) -> None:
    check_outputs([out / name for name in _FILES], source.file, cutoffs_file)
    if not columns.probabilities and not columns.members:
        raise InputError("name the predictions, with --probability or --members")
    if cutoffs_file and rate:
        raise InputError("give --rate or --cutoffs, not both: cut-offs set how many are reviewed")
    if cutoffs_file and len(columns.probabilities) > 1:
        raise InputError("cut-offs belong to one model, so --cutoffs takes one --probability")
    rates, skill = None if rate is None else inputs.rates(rate), _reviewer(reviewer)
    with printed_warnings():
        cutoffs = load_cutoffs(cutoffs_file) if cutoffs_file else None
    if tau is not None:
        checks.threshold(tau)

    if cutoffs and cutoffs.by:
        columns = columns._replace(by=[cutoffs.by, *columns.by])
    named = [
        columns.outcome.time,
        *columns.probabilities,
        *columns.scores,
        *columns.by,
        columns.group,
    ]
    table = source.read(columns.outcome.name, *named)
    group, group_notes = inputs.group_column(table, columns.group)
    columns = columns._replace(group=group)
    if cutoffs:
        table = table.knowing(cutoffs.by, cutoffs.pairs)
        columns = columns._replace(outcome=_as_the_rule_defines(columns.outcome, table, cutoffs))
    check_time_flags(columns.outcome)
    table, outcome = read_outcomes(table, columns)
    bias = outcome.censoring.bias if outcome.censoring else None
    models, notes = read_models(table, columns, outcome, tau)
    added = added_methods(table, columns)
    assessment = Assessment(models, rates, cutoffs, added, skill, resamples, seed, aurc)
    cases = assessment.cases
    units = "rows" if cases.groups is None else f"{cases.groups.max() + 1:,} groups"
    counted = (
        f"{len(cases):,} predictions, {cases.y.sum():,} of them of positives. The threshold tau is "
        f"{cases.tau:.4g}, {'the prevalence' if tau is None else 'as given'}. Comparisons "
        f"come from {resamples} resamples of {units}, seed {seed}."
    )
    notes = [counted, *table.notes, *notes, *group_notes]
    if cutoffs and not table.metadata:
        notes += horizon_note(columns.outcome, cutoffs.provenance.outcome)
    if columns.probabilities:
        risks = read_risks(table, columns.probabilities[:1])
    else:
        no_one = np.zeros(len(cases), bool)
        risks = Risks(cases.p, Origin(next(iter(models))), no_one, unfamiliar_rows(table))
    is_trained = risks.is_trained
    found = _cautions(models, columns.outcome.name)
    if cause := inputs.repeated_patients(table, columns.outcome.name, cases.y, group):
        found.insert(0, f"The intervals and any verdicts may be too sure, because {cause}.")
    own = [each for each in added if not (each.class_conditioned or isinstance(each.score, str))]
    found[:0] = [text for each in own for text in worse_than_chance(each, cases)]
    if bias:
        found.insert(0, as_warning(bias))
    if is_trained.any():
        found.insert(0, describe_trained(is_trained))
    limits = []
    if cutoffs:
        trial = Trial(
            cutoffs,
            cases,
            is_trained,
            ids=patient_ids(table, cases.y, group),
            why_untested=bias,
        )
        promised = promise_for(cutoffs, risks)
        text = [f"{rule(cutoffs)}, and review the rest.", *promised.lines]
        verdict = verdict_section(trial, "Did the limits hold?")
        limits = [
            verdict,
            Section("The rule", text, warnings=promised.warnings),
            *subgroup_sections(trial),
        ]
    with written_together(out, _FILES) as folder:
        if cutoffs:
            write_table(without_hidden(trial.table, cases), folder / "verdicts.csv")
        sections = [*limits, *_sections(assessment, found, notes, folder)]
        banner = _banner(source, columns, cutoffs_file)
        write_page("Deferring uncertain patients", sections, folder / "report.html", banner)
    warnings = [*(doubt for section in limits for doubt in section.warnings), *found]
    conclude(_lines(assessment, limits, notes), warnings, f"\nThe report is {out / 'report.html'}")


def _as_the_rule_defines(outcome: OutcomeColumn, table: Table, cutoffs: Cutoffs) -> OutcomeColumn:
    # The workflow's own files have the outcome as 0 and 1 already.
    if not cutoffs.provenance.outcome or table.metadata:
        return outcome
    named = name_labels(
        with_the_rules_horizon(outcome, cutoffs), [table], cutoffs.provenance.outcome
    )
    if not (named.positive and (named.negative or named.competing)):
        raise outcome.one_class_error(table)
    if named.time:
        return named
    return named._replace(negative=[*named.negative, *named.competing], competing=())


def _reviewer(text: str | None) -> Reviewer:
    if text is None:
        return Reviewer()
    values = inputs.shares(text, "--reviewer", "0.9,0.8")
    if len(values) != 2 or not all(0 <= value <= 1 for value in values):
        raise InputError(
            f"--reviewer takes a sensitivity and a specificity, as 0.9,0.8, not {text!r}"
        )
    return Reviewer(*values)


def _banner(source: InputFile, columns: Columns, cutoffs_file: Path | None) -> str:
    roles: dict[str, Sequence[object]] = {
        "sheet": [source.sheet],
        "outcome": [columns.outcome.name],
        "time": [columns.outcome.time],
        "horizon": [columns.outcome.horizon and f"{columns.outcome.horizon:g}"],
        "probability": columns.probabilities,
        "members": columns.members,
        "score": columns.scores,
        "group": [columns.group],
        "subgroups": columns.by,
        "cut-offs": [cutoffs_file and cutoffs_file.name],
    }
    named = [f"{role} {listing(names)}" for role, names in roles.items() if any(names)]
    return f"From {source.file.name}, with {'; '.join(named)}. Made by deferlab {__version__}."


def _sections(assessment: Assessment, found: list[str], notes: list[str], folder: Path) -> Sections:
    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report.assessment import decision_page, paper_page

    areas = _areas(assessment, COMPARED)
    added_areas = _areas(assessment, assessment.added) if assessment.added else {}
    tables = {"curves": assessment.curves, "areas": areas, "added_areas": added_areas}
    for name, by_model in tables.items():
        if by_model:
            write_table(_stacked(by_model), folder / f"{name}.csv")
    first = decision_page.write_assessment(assessment, folder, found)
    last = paper_page.paper_sections(assessment, areas, added_areas, folder)
    return [*first, Section("The data", notes), *last]


def _lines(assessment: Assessment, limits: Sections, notes: list[str]) -> Iterator[str]:
    from deferlab.report.assessment import decision_page, verdicts

    for section in limits:
        if lines := [*filter(None, [section.lead]), *section.paragraphs]:
            yield from (*lines, "")
    yield from (*notes, "", verdicts.setting(assessment), "")
    yield from (
        decision_page.headline_rows(assessment).text(),
        "",
        *decision_page.findings(assessment),
    )


def _areas(assessment: Assessment, methods: Sequence[str | Method]) -> dict[str, pd.DataFrame]:
    # The cautions carry the same warning, without Python's file and line.
    with catch_warnings(action="ignore", category=UserWarning):
        compare = partial(compare_methods, resamples=assessment.resamples, seed=assessment.seed)
        compare = partial(compare, methods=methods, aurc=assessment.with_aurc)
        return {model: compare(predictions) for model, predictions in assessment.models.items()}


def _cautions(models: Mapping[str, Predictions], outcome: str) -> list[str]:
    """A caution that is not about every model names its own."""
    found = {model: cautions(each, f"{outcome} {model}") for model, each in models.items()}
    named = (
        text if all(text in others for others in found.values()) else f"{model}: {text}"
        for model, texts in found.items()
        for text in texts
    )
    return list(dict.fromkeys(named))


def _stacked(by_model: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """With several models, a last column tells them apart."""
    if len(by_model) == 1:
        return next(iter(by_model.values()))
    return pd.concat(table.assign(model=model) for model, table in by_model.items())
