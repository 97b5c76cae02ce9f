"""The `deferlab` command. Each subcommand imports what it needs, so that `--help` is
instant.
"""

import gc
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from deferlab import __version__
from deferlab.errors import InputError

# The status that Typer gives for Ctrl-C.
_INTERRUPTED = 130

app = typer.Typer(
    help=(
        "Selective prediction under class imbalance. Research software, and no medical "
        "device."
    ),
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _expanded(path: Path | None) -> Path | None:
    """A shell leaves the ~ in `--out=~/list.csv`, and in quotes."""
    return path and path.expanduser()


def _path(text: str) -> Any:
    return typer.Option(help=text, callback=_expanded)


def _argument(text: str) -> Any:
    return typer.Argument(help=text, callback=_expanded)


File = Annotated[Path, _argument("A CSV, TSV, Excel, Parquet or Stata file.")]
Folder = Annotated[Path, _path("The folder to write to.")]
List = Annotated[Path, _path("The file to write: .csv, .tsv, .xlsx or .parquet.")]
_CUTOFFS = "A file that `deferlab cutoffs` wrote, or a model with limits."
CutoffsFile = Annotated[Path | None, _path(_CUTOFFS)]

Text = str | None
Texts = list[str] | None
_OUTCOME = "The column of true outcomes."
_PROBABILITY = "The column of the positive class's probability."
Probability = Annotated[Text, Option(help=_PROBABILITY)]
Classes = Annotated[
    Texts, Option(help="The columns of each class's probability, as 'p_*'.")
]
Positive = Annotated[Texts, Option(help="A positive label. Repeatable.")]
Negative = Annotated[Texts, Option(help="A negative label, if there are several.")]
_TIME = "The column of times, if the outcome's column says how follow-up ended."
_HORIZON = "With --time, the time by which the event counts."
_COMPETING = "With --time, the label of a competing event. Repeatable."
_AT_HORIZON = "The outcome's column is already the outcome at the rule's horizon."
Time = Annotated[Text, Option(help=_TIME)]
Horizon = Annotated[float | None, Option(help=_HORIZON)]
Competing = Annotated[Texts, Option(help=_COMPETING)]
AtHorizon = Annotated[bool, Option("--at-horizon", help=_AT_HORIZON)]
Critical = Annotated[Text, Option(help="The classes that must not be missed, as 2,3.")]
_GROUP = "The column that joins one patient's rows."
_SHEET = "The sheet, if several have these columns."
_ENCODING = "Of a text file that is not Unicode, as gbk or cp1250."
Group = Annotated[Text, Option(help=_GROUP)]
Sheet = Annotated[Text, Option(help=_SHEET)]
Encoding = Annotated[Text, Option(help=_ENCODING)]

Tau = Annotated[
    float | None, Option(help="The decision threshold.", show_default="the prevalence")
]
_RATE = "The share to defer: 0.3, or 0.2,0.5 for the negative and positive queues."
_REVIEWER = "The reviewer's sensitivity and specificity, as 0.9,0.8."
_SCORE = "A column whose highest values are deferred first. Repeatable."
_ACCEPT = (
    "A column that may be unlike the cohort's. The list then has no guarantee. "
    "Repeatable."
)
_REASONS = (
    "Name the values that raise the probability of each patient who is not cleared."
)
_WAIT = (
    "How long until a negative outcome is certain and recorded. Later rows do not "
    "count yet."
)
_OTHERS = "Take patients who are absent from the outcomes as negative. Needs --wait."
_METHOD = "How to choose, such as h_tau or h_total."
_MISSED = "The largest share of positives to clear, as 0.1 or 10%."
_FALSE_ALARM = "The largest share of negatives to flag."
_CONFIDENCE = "How surely both limits must hold."
_BY = "A column in whose every level the limits must hold."
_SEARCH = "Tune each learner as the paper does, which takes minutes."
_DRY_RUN = "Say what the file holds and what would be done, and stop."
Missed = Annotated[Text, Option(help=_MISSED)]
FalseAlarm = Annotated[Text, Option(help=_FALSE_ALARM)]
Confidence = Annotated[str, Option(help=_CONFIDENCE)]
Audit = Annotated[
    Text, Option(help="The share of the cleared that is drawn to be followed up.")
]
Resamples = Annotated[int, Option(min=1, max=1_000_000, help="Bootstrap resamples.")]
Seed = Annotated[int, Option(min=0, help="Seeds every random draw.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"deferlab {__version__}")
        raise typer.Exit


Version = Annotated[
    bool, Option("--version", callback=_print_version, help="Show the version.")
]


@app.callback()
def options(version: Version = False) -> None:
    """Take the flags that stand before any command."""


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def run(context: typer.Context) -> None:
    """Run the workflow in the current folder. All arguments go to Snakemake."""
    from deferlab.launch.run import run

    run(context.args)


@app.command()
def examples(
    folder: Annotated[Path, _argument("The folder to write to, such as example.")],
) -> None:
    """Write the made-up files that the manual uses. No file is overwritten."""
    from deferlab.commands.examples import examples

    examples(folder)


@app.command()
def compare(
    first: Annotated[Path, _argument("A folder of results, such as results/quick.")],
    second: Annotated[
        Path, _argument("Another. Differences are this one less the first.")
    ],
    out: Folder,
    resamples: Resamples = 1000,
    seed: Seed = 42,
) -> None:
    """Set two runs of the workflow side by side. Writes a report."""
    from deferlab.commands.compare import compare

    compare(first, second, out=out, resamples=resamples, seed=seed)


def _in_panel(panel: str, text: str, **options: Any) -> Any:
    return Option(help=text, rich_help_panel=panel, **options)


_outcome = partial(_in_panel, "The outcome")
_limit = partial(_in_panel, "The limits")
_column = partial(_in_panel, "The other columns")
_work = partial(_in_panel, "Training and testing")
_file = partial(_in_panel, "Files")


@app.command(
    short_help="Make a model and its rule from past patients, with a page for a board.",
    epilog=(
        "Example: deferlab fit hospitals.csv --outcome died --id patient --missed 10% "
        "--false-alarm 25% --out hospitals.model"
    ),
)
def fit(
    file: File,
    outcome: Annotated[str, _outcome(_OUTCOME)],
    positive: Annotated[
        Texts, _outcome("A positive label, if not 1 or yes. Repeatable.")
    ] = None,
    negative: Annotated[
        Texts, _outcome("A negative label, if there are several.")
    ] = None,
    time: Annotated[Text, _outcome(_TIME)] = None,
    horizon: Annotated[float | None, _outcome(_HORIZON)] = None,
    competing: Annotated[Texts, _outcome(_COMPETING)] = None,
    missed: Annotated[Text, _limit(_MISSED)] = None,
    false_alarm: Annotated[Text, _limit(_FALSE_ALARM)] = None,
    confidence: Annotated[str, _limit(_CONFIDENCE)] = "0.95",
    by: Annotated[Text, _limit(_BY)] = None,
    share: Annotated[
        str, _limit("The share of the patients who set the cut-offs.")
    ] = "0.33",
    id: Annotated[Text, _column("The column that names each row.")] = None,
    group: Annotated[Text, _column(_GROUP)] = None,
    drop: Annotated[Texts, _column("A column that is no feature. Repeatable.")] = None,
    keep: Annotated[
        Texts, _column("A suspect feature that is sound. Repeatable.")
    ] = None,
    categorical: Annotated[
        Texts, _column("A column whose numbers are codes. Repeatable.")
    ] = None,
    missing: Annotated[
        Texts, _column("A code for unknown, as 999 or chol=0. Repeatable.")
    ] = None,
    external: Annotated[
        Texts, _work("Patients who test the rule: a file, or site=west.")
    ] = None,
    search: Annotated[
        bool, Option("--search", help=_SEARCH, rich_help_panel="Training and testing")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help=_DRY_RUN, rich_help_panel="Training and testing")
    ] = False,
    out: Annotated[
        Path | None, _file("The model's file to write.", callback=_expanded)
    ] = None,
    sheet: Annotated[Text, _file(_SHEET)] = None,
    encoding: Annotated[Text, _file(_ENCODING)] = None,
) -> int:
    """Train a model on past patients, and sets its cut-offs on some whom it holds back.
    It writes the model, a private file of patients, and a page for a hospital's board.
    It exits with 3 if a limit is broken on the external patients.
    """
    from deferlab.commands.fit import fit
    from deferlab.commands.options import share as read_share
    from deferlab.rule_from_cohort import limits_of, outcome_keys

    limits = limits_of(
        read_share(missed, "--missed"),
        read_share(false_alarm, "--false-alarm"),
        confidence=read_share(confidence, "--confidence"),
        share=read_share(share, "--share"),
        by=by,
    )
    keys = {
        **outcome_keys(outcome, time=time, horizon=horizon, competing=competing or []),
        "positive": positive,
        "negative": negative,
        "limits": limits,
        "id": id,
        "group": group,
        "drop": drop,
        "keep": keep,
        "categorical": categorical,
        "sheet": sheet,
        "encoding": encoding,
    }
    return fit(
        file,
        keys,
        missing=missing or [],
        external=external or [],
        search=search,
        dry_run=dry_run,
        out=out,
    )


@app.command()
def evaluate(
    file: File,
    out: Folder,
    outcome: Annotated[Text, Option(help=_OUTCOME)] = None,
    probability: Annotated[
        Texts, Option(help=f"{_PROBABILITY} Repeat it for more models.")
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    time: Time = None,
    horizon: Horizon = None,
    competing: Competing = None,
    at_horizon: AtHorizon = False,
    tau: Tau = None,
    rate: Annotated[Text, Option(help=_RATE, show_default="0.3")] = None,
    cutoffs: CutoffsFile = None,
    by: Annotated[Texts, Option(help="A column of subgroups. Repeatable.")] = None,
    score: Annotated[Texts, Option(help=_SCORE)] = None,
    members: Annotated[Texts, Option(help="An ensemble's columns, as 'seed*'.")] = None,
    reviewer: Annotated[Text, Option(help=_REVIEWER, show_default="1,1")] = None,
    aurc: Annotated[
        bool, Option("--aurc", help="Add AURC and e-AURC for two classes.")
    ] = False,
    classes: Classes = None,
    critical: Critical = None,
    correct: Annotated[
        Text, Option(help="The column of whether each answer was right.")
    ] = None,
    confidence: Annotated[
        Texts, Option(help="A column of confidence in it. Repeatable.")
    ] = None,
    group: Group = None,
    resamples: Resamples = 1000,
    seed: Seed = 42,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Count the missed, the false alarms and the reviews under each method.

    Writes a report.
    """
    from deferlab.assessment.columns import Columns
    from deferlab.commands.evaluate.answers import evaluate_answers
    from deferlab.commands.evaluate.request import Evaluation, Form
    from deferlab.commands.evaluate.two_classes import evaluate_two_classes
    from deferlab.files.outcomes import OutcomeColumn
    from deferlab.files.reading import InputFile

    columns = Columns(
        outcome=OutcomeColumn(
            outcome or correct or "",
            positive=positive or [],
            negative=negative or [],
            time=time,
            horizon=horizon,
            competing=competing or [],
            is_at_horizon=at_horizon,
        ),
        probabilities=probability or [],
        members=members or [],
        scores=score or [],
        by=by or [],
        group=group,
        classes=classes or [],
        critical=critical,
        confidences=confidence or [],
    )
    asked = Evaluation(
        source=InputFile(file, sheet, encoding),
        columns=columns,
        has_outcome=bool(outcome),
        has_correct=bool(correct),
        tau=tau,
        rate=rate,
        cutoffs_file=cutoffs,
        reviewer=reviewer,
        aurc=aurc,
        resamples=resamples,
        seed=seed,
        out=out,
    )
    if asked.form is Form.TWO_CLASSES:
        evaluate_two_classes(asked)
    else:
        evaluate_answers(asked)


@app.command()
def cutoffs(
    file: File,
    outcome: Annotated[str, Option(help=_OUTCOME)],
    out: Annotated[Path, _path("The JSON file to write.")],
    probability: Probability = None,
    missed: Missed = None,
    false_alarm: FalseAlarm = None,
    confidence: Confidence = "0.95",
    by: Annotated[Text, Option(help=_BY)] = None,
    review: Annotated[
        Text, Option(help="In place of limits, the share to review.")
    ] = None,
    flag: Annotated[
        Text, Option(help="With --review, the share to flag, if any.")
    ] = None,
    classes: Classes = None,
    each_positive: Annotated[
        bool, Option(help="Limit the missed of each positive label.")
    ] = False,
    positive: Positive = None,
    negative: Negative = None,
    time: Time = None,
    horizon: Horizon = None,
    competing: Competing = None,
    group: Group = None,
    tau: Tau = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Find where to clear and where to flag, with guaranteed limits on the errors."""
    from deferlab.commands.cutoffs import cutoffs
    from deferlab.commands.options import share
    from deferlab.files.outcomes import OutcomeColumn
    from deferlab.files.reading import InputFile
    from deferlab.triage.cutoffs_from_table import CutoffsSettings

    settings = CutoffsSettings(
        outcome=OutcomeColumn(
            outcome,
            positive=positive or [],
            negative=negative or [],
            time=time,
            horizon=horizon,
            competing=competing or [],
        ),
        probability=probability,
        classes=classes or [],
        group=group,
        missed=share(missed, "--missed"),
        false_alarm=share(false_alarm, "--false-alarm"),
        confidence=share(confidence, "--confidence"),
        by=by,
        each_positive=each_positive,
        tau=tau,
        review=share(review, "--review"),
        flag=share(flag, "--flag", is_strict=False),
    )
    cutoffs(InputFile(file, sheet, encoding), settings, out)


@app.command()
def plan(
    prevalence: Annotated[str, Option(help="The share of patients who are positive.")],
    missed: Missed = None,
    false_alarm: FalseAlarm = None,
    auroc: Annotated[
        float, Option(help="The AUROC that you expect of the model.")
    ] = 0.8,
    confidence: Confidence = "0.95",
    subgroups: Annotated[
        int, Option(help="In how many subgroups the limits must hold.")
    ] = 1,
) -> None:
    """Say how many patients some limits need, and how many will be reviewed.

    Needs no data.
    """
    from deferlab.commands.options import share
    from deferlab.commands.plan import plan

    plan(
        missed=share(missed, "--missed"),
        false_alarm=share(false_alarm, "--false-alarm"),
        confidence=share(confidence, "--confidence"),
        prevalence=share(prevalence, "--prevalence"),
        auroc=auroc,
        subgroups=subgroups,
    )


@app.command()
def triage(
    file: File,
    out: List,
    probability: Probability = None,
    cutoffs: CutoffsFile = None,
    audit: Audit = None,
    tau: Annotated[float | None, Option(help="The decision threshold.")] = None,
    rate: Annotated[Text, Option(help=_RATE)] = None,
    capacity: Annotated[
        int | None, Option(min=0, help="Defer exactly this many.")
    ] = None,
    method: Annotated[Text, Option(help=_METHOD, show_default="h_tau_ccr")] = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """List whom to defer. Give --cutoffs, or --tau with --rate or --capacity."""
    from deferlab.commands.options import share
    from deferlab.commands.triage import by_cutoffs, by_quota
    from deferlab.files.reading import InputFile

    source = InputFile(file, sheet, encoding)
    if cutoffs and (tau, rate, capacity, method) != (None, None, None, None):
        raise InputError(
            "--cutoffs decides alone: drop --tau, --rate, --capacity and --method"
        )
    if cutoffs:
        by_cutoffs(
            source,
            probability,
            cutoffs_file=cutoffs,
            audit=share(audit, "--audit"),
            out=out,
        )
    elif probability and not audit:
        by_quota(
            source,
            probability,
            tau=tau,
            rate=rate,
            capacity=capacity,
            method=method,
            seed=seed,
            out=out,
        )
    else:
        raise InputError("without --cutoffs, give --probability, and no --audit")


@app.command()
def predict(
    model: Annotated[Path, _argument("A file that `fit` wrote.")],
    file: File,
    out: List,
    cutoffs: CutoffsFile = None,
    audit: Audit = None,
    accept: Annotated[Texts, Option(help=_ACCEPT)] = None,
    reasons: Annotated[bool, Option("--reasons", help=_REASONS)] = False,
    trust: Annotated[
        Texts, Option(help="A type that your own learner needs. Repeatable.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Score new patients with a fitted model and, by its cut-offs, clear, flag or defer
    each.
    """
    from deferlab.commands.options import share
    from deferlab.commands.predict import predict
    from deferlab.files.reading import InputFile

    source = InputFile(file, sheet, encoding)
    predict(
        model,
        source,
        rule=cutoffs,
        trust=trust or [],
        accept=accept or [],
        audit=share(audit, "--audit"),
        reasons=reasons,
        out=out,
    )


@app.command()
def monitor(
    lists: Annotated[
        list[Path], typer.Argument(help="All lists made under these cut-offs.")
    ],
    cutoffs: Annotated[Path, _path(_CUTOFFS)],
    out: Folder,
    outcome: Annotated[Text, Option(help=f"{_OUTCOME} A blank is pending.")] = None,
    outcomes: Annotated[
        Path | None, _path("A second file, which has that column.")
    ] = None,
    id: Annotated[Text, Option(help="The column that names each patient.")] = None,
    date: Annotated[Text, Option(help="The column of the decision's date.")] = None,
    wait: Annotated[int | None, Option(min=0, help=_WAIT, metavar="DAYS")] = None,
    others_negative: Annotated[bool, Option("--others-negative", help=_OTHERS)] = False,
    audit: Audit = None,
    positive: Positive = None,
    negative: Negative = None,
    time: Time = None,
    competing: Competing = None,
    at_horizon: AtHorizon = False,
    group: Group = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> int:
    """Watch whether the limits still hold.

    Exits with 3 on an alarm, and 4 if it cannot tell.
    """
    from deferlab.commands.console import printed_warnings
    from deferlab.commands.monitor import monitor
    from deferlab.commands.options import share
    from deferlab.files.outcomes import OutcomeColumn
    from deferlab.files.reading import InputFile
    from deferlab.model.model_file import load_cutoffs
    from deferlab.triage.list_history import Lists

    with printed_warnings():
        rule = load_cutoffs(cutoffs)
    if time and not outcome:
        raise InputError(
            "--time needs --outcome, the column that says how follow-up ended"
        )
    labelled = OutcomeColumn(
        outcome or "",
        positive=positive or [],
        negative=negative or [],
        time=time,
        competing=competing or [],
        is_at_horizon=at_horizon,
    )
    made = Lists(
        sources=[InputFile(path.expanduser(), sheet, encoding) for path in lists],
        cutoffs=rule,
        outcome=labelled if outcome else None,
        outcomes_file=InputFile(outcomes, sheet, encoding) if outcomes else None,
        date=date,
        id=id,
        group=group,
        audit=share(audit, "--audit", is_strict=False),
        others_negative=others_negative,
    )
    return monitor(made, cutoffs, wait=wait, out=out)


@app.command()
def decompose(
    members: Annotated[Path, _argument("A .npy array: members x cases x classes.")],
    out: Folder,
    labels: Annotated[Path | None, _path("True classes, counted from 0.")] = None,
    critical: Critical = None,
    shifted: Annotated[
        Path | None,
        _path("The same members' array for other cases, such as a new site's."),
    ] = None,
    resamples: Resamples = 1000,
    seed: Seed = 42,
) -> None:
    """Split epistemic uncertainty by class. Writes scores.csv and a report."""
    from deferlab.commands.decompose import decompose

    decompose(
        members,
        labels=labels,
        shifted=shifted,
        critical=critical,
        resamples=resamples,
        seed=seed,
        out=out,
    )


def main() -> None:
    """Run a command, and show bad input as one line without a traceback."""
    # A fifth of the time would otherwise go on searching imports and rows for garbage.
    gc.set_threshold(200_000)
    try:
        status = app(args=sys.argv[1:] or ["--help"], standalone_mode=False)
    except (InputError, OSError, typer.TyperException) as error:
        message = (
            error.format_message() if hasattr(error, "format_message") else str(error)
        )
        sys.exit(f"Error: {' '.join(message.split())}")
    if status == _INTERRUPTED:
        print("Interrupted by Ctrl-C. No file was left half written.", file=sys.stderr)
    # Searching the libraries for garbage on the way out would take half a second.
    gc.freeze()
    sys.exit(status)
