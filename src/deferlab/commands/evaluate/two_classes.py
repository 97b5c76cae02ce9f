"""`evaluate` for two classes: the missed, the false alarms and the reviews."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from warnings import catch_warnings

import pandas as pd

from deferlab import __version__, checks
from deferlab.assessment.assessment import TABLES, Assessment
from deferlab.assessment.columns import Columns
from deferlab.assessment.decision_table import without_hidden
from deferlab.assessment.limits import Trial
from deferlab.assessment.predictions_file import PredictionsFile
from deferlab.commands import options
from deferlab.commands.console import check_outputs, conclude, printed_warnings
from deferlab.commands.evaluate.request import Evaluation
from deferlab.errors import InputError, listing
from deferlab.files.reading import InputFile
from deferlab.files.writing import write_table
from deferlab.model.model_file import load_cutoffs
from deferlab.predictions import Predictions
from deferlab.report.assessment.limits_page import subgroup_sections, verdict_section
from deferlab.report.page import Section, Sections, write_page
from deferlab.selective.comparison import compare_methods
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.methods import COMPARED, Method
from deferlab.storage import written_together
from deferlab.triage.lists import Risks, promise_for
from deferlab.triage.promise import instructions

_FILES = (
    "report.html",
    *TABLES,
    *(f"{name}.csv" for name in ("curves", "areas", "added_areas", "verdicts")),
    *(
        f"figures/{name}.{kind}"
        for name in ("subgroups", "asymmetry")
        for kind in ("png", "pdf")
    ),
)


def evaluate_two_classes(asked: Evaluation) -> None:
    """Write the page and the tables of decisions, and print the main findings."""
    _check(asked)
    rates = None if asked.rate is None else options.rates(asked.rate)
    reviewer = options.reviewer(asked.reviewer)
    with printed_warnings():
        cutoffs = load_cutoffs(asked.cutoffs_file) if asked.cutoffs_file else None
    file = _read(asked, cutoffs)
    assessment = Assessment(
        file.models,
        chosen_rates=rates,
        cutoffs=cutoffs,
        added=file.added,
        reviewer=reviewer,
        resamples=asked.resamples,
        seed=asked.seed,
        with_aurc=asked.aurc,
    )
    notes = [_counted(file.cases, asked), *file.notes]
    found = file.warnings()
    trial = file.trial_of(cutoffs) if cutoffs else None
    limits = _limit_sections(trial, file.risks) if trial else []

    with written_together(asked.out, _FILES) as folder:
        if trial:
            write_table(
                without_hidden(trial.table, file.cases), folder / "verdicts.csv"
            )
        sections = [*limits, *_sections(assessment, found, notes=notes, folder=folder)]
        banner = _banner(asked.source, file.columns, asked.cutoffs_file)
        write_page(
            "Deferring uncertain patients",
            sections,
            path=folder / "report.html",
            banner=banner,
        )
    warnings = [*(doubt for section in limits for doubt in section.warnings), *found]
    where = f"\nThe report is {asked.out / 'report.html'}"
    conclude(_lines(assessment, limits, notes), warnings, where)


def _check(asked: Evaluation) -> None:
    columns = asked.columns
    check_outputs(
        [asked.out / name for name in _FILES], asked.source.file, asked.cutoffs_file
    )
    if not columns.probabilities and not columns.members:
        raise InputError("name the predictions, with --probability or --members")
    if asked.cutoffs_file and asked.rate:
        raise InputError(
            "give --rate or --cutoffs, not both: cut-offs set how many are reviewed"
        )
    if asked.cutoffs_file and len(columns.probabilities) > 1:
        raise InputError(
            "cut-offs belong to one model, so --cutoffs takes one --probability"
        )
    if asked.tau is not None:
        checks.threshold(asked.tau)


def _read(asked: Evaluation, cutoffs: Cutoffs | None) -> PredictionsFile:
    columns = asked.columns
    if cutoffs and cutoffs.by:
        columns = columns._replace(by=[cutoffs.by, *columns.by])
    table = asked.source.read(
        columns.outcome.name,
        columns.outcome.time,
        *columns.probabilities,
        *columns.scores,
        *columns.by,
        columns.group,
    )
    return PredictionsFile.read(table, columns, tau=asked.tau, cutoffs=cutoffs)


def _counted(cases: Predictions, asked: Evaluation) -> str:
    units = "rows" if cases.groups is None else f"{cases.groups.max() + 1:,} groups"
    return (
        f"{len(cases):,} predictions, {cases.y.sum():,} of them of positives. The "
        f"threshold tau is {cases.tau:.4g}, "
        f"{'the prevalence' if asked.tau is None else 'as given'}. Comparisons come "
        f"from {asked.resamples} resamples of {units}, seed {asked.seed}."
    )


def _limit_sections(trial: Trial, risks: Risks) -> Sections:
    promised = promise_for(trial.cutoffs, risks)
    text = [instructions(trial.cutoffs), *promised.lines]
    return [
        verdict_section(trial, "Did the limits hold?"),
        Section("The rule", text, warnings=promised.warnings),
        *subgroup_sections(trial),
    ]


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
    return (
        f"From {source.file.name}, with {'; '.join(named)}. Made by deferlab "
        f"{__version__}."
    )


def _sections(
    assessment: Assessment, found: list[str], notes: list[str], folder: Path
) -> Sections:
    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report.assessment import decision_page, paper_page

    areas = _areas(assessment, COMPARED)
    added_areas = _areas(assessment, assessment.added) if assessment.added else {}
    tables = {"curves": assessment.curves, "areas": areas, "added_areas": added_areas}
    for name, by_model in tables.items():
        if by_model:
            write_table(_stacked(by_model), folder / f"{name}.csv")
    first = decision_page.write_assessment(assessment, folder, warnings=found)
    last = paper_page.paper_sections(assessment, areas, added_areas, folder)
    return [*first, Section("The data", notes), *last]


def _lines(assessment: Assessment, limits: Sections, notes: list[str]) -> Iterator[str]:
    from deferlab.report.assessment import decision_page, verdicts

    for section in limits:
        if lines := [*filter(None, [section.lead]), *section.paragraphs]:
            yield from lines
            yield ""
    yield from notes
    yield ""
    yield verdicts.setting(assessment)
    yield ""
    yield decision_page.headline_rows(assessment).text()
    yield ""
    yield from decision_page.findings(assessment)


def _areas(
    assessment: Assessment, methods: Sequence[str | Method]
) -> dict[str, pd.DataFrame]:
    # The cautions carry the same warning, without Python's file and line.
    with catch_warnings(action="ignore", category=UserWarning):
        return {
            model: compare_methods(
                predictions,
                resamples=assessment.resamples,
                seed=assessment.seed,
                methods=methods,
                aurc=assessment.with_aurc,
            )
            for model, predictions in assessment.models.items()
        }


def _stacked(by_model: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack the models' tables. With several, a last column tells them apart."""
    if len(by_model) == 1:
        return next(iter(by_model.values()))
    return pd.concat(table.assign(model=model) for model, table in by_model.items())
