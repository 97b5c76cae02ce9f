"""The `deferlab` command. Each subcommand imports what it needs, so that `--help` is
instant.
"""

import gc
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from deferlab import __version__
from deferlab.errors import InputError

# The status that Typer gives for Ctrl-C.
_INTERRUPTED = 130

app = typer.Typer(
    help=(
        "Choose which patients a model should leave to a clinician when the outcome is "
        "rare. This is research software, and is not a medical device."
    ),
    add_completion=False,
    pretty_exceptions_enable=False,
    # The default mode keeps a docstring's line breaks, which a narrow terminal doubles.
    rich_markup_mode="markdown",
)


def _expanded(path: Path | None) -> Path | None:
    """A shell leaves the ~ in `--out=~/list.csv`, and in quotes."""
    return path and path.expanduser()


def _flag(takes: str, text: str, **options: Any) -> Any:
    """Declare a flag. Its help shows the word `takes` in place of a Python type."""
    return typer.Option(help=text, metavar=takes, **options)


def _switch(name: str, text: str, **options: Any) -> Any:
    """Declare a flag that takes no value."""
    return typer.Option(name, help=text, metavar="", **options)


def _path(takes: str, text: str) -> Any:
    return _flag(takes, text, callback=_expanded)


def _argument(text: str) -> Any:
    return typer.Argument(help=text, callback=_expanded)


File = Annotated[Path, _argument("A CSV, TSV, Excel, Parquet or Stata file.")]
Folder = Annotated[Path, _path("FOLDER", "The folder to write to.")]
List = Annotated[
    Path, _path("FILE", "The file to write: .csv, .tsv, .xlsx or .parquet.")
]
_CUTOFFS = (
    "The cut-offs to apply: a file from `deferlab cutoffs`, or a model that was fitted "
    "with limits."
)
CutoffsFile = Annotated[Path | None, _path("FILE", _CUTOFFS)]

Text = str | None
Texts = list[str] | None
_OUTCOME = "The column of true outcomes."
_PROBABILITY = "The column of predicted probabilities of the outcome."
Probability = Annotated[Text, _flag("COLUMN", _PROBABILITY)]
Classes = Annotated[
    Texts,
    _flag("COLUMNS", "One column of probabilities for each class, such as 'p_*'."),
]
Positive = Annotated[
    Texts,
    _flag("LABEL", "A label that means that the patient has the outcome. Repeatable."),
]
_NEGATIVE = (
    "A label that means no outcome. Needed only if there are several. Repeatable."
)
Negative = Annotated[Texts, _flag("LABEL", _NEGATIVE)]
_TIME = (
    "The column of follow-up times. --outcome then names the column that says how "
    "follow-up ended."
)
_HORIZON = "With --time: an event counts only if it happens by this time."
_COMPETING = (
    "With --time: the label of an event after which the outcome cannot happen. "
    "Repeatable."
)
_AT_HORIZON = (
    "Use this in place of --time if the column --outcome already says whether the "
    "event happened by the rule's horizon."
)
Time = Annotated[Text, _flag("COLUMN", _TIME)]
Horizon = Annotated[float | None, _flag("NUMBER", _HORIZON)]
Competing = Annotated[Texts, _flag("LABEL", _COMPETING)]
AtHorizon = Annotated[bool, _switch("--at-horizon", _AT_HORIZON)]
Critical = Annotated[
    Text, _flag("CLASSES", "The classes that must not be missed, such as 2,3.")
]
_GROUP = "The column that says whose row it is, if a patient can have several rows."
_SHEET = "The workbook's sheet to read, if several have the columns."
_ENCODING = "The encoding of a text file that is not Unicode, such as gbk or cp1250."
Group = Annotated[Text, _flag("COLUMN", _GROUP)]
Sheet = Annotated[Text, _flag("NAME", _SHEET)]
Encoding = Annotated[Text, _flag("NAME", _ENCODING)]

_TAU = "The threshold: the probability from which a patient is predicted positive."
Tau = Annotated[float | None, _flag("NUMBER", _TAU, show_default="the prevalence")]
_RATE = (
    "The share of the patients to defer, such as 0.3. With 0.2,0.5, it defers 20% of "
    "the predicted negatives and 50% of the predicted positives."
)
_REVIEWER = "The reviewer's sensitivity and specificity, such as 0.9,0.8."
_SCORE = (
    "A column of your own uncertainty. Its highest values are deferred first. "
    "Repeatable."
)
_ACCEPT = (
    "Make the list even though this column is unlike the training data. The list then "
    "has no guarantee. Repeatable."
)
_REASONS = (
    "Name the values that raise the probability of each patient who is not cleared."
)
_WAIT = (
    "The days from a decision until a negative outcome is certain and recorded. "
    "Patients who were seen more recently are not counted yet."
)
_OTHERS = "Take patients who are absent from the outcomes as negative. Needs --wait."
_METHOD = (
    "How to choose whom to defer: h_total (entropy), h_tau or margin. Add _ccr to "
    "defer the same share of each predicted class."
)
_MISSED = (
    "The limit on the missed: the largest share of the patients with the outcome who "
    "may be cleared, such as 0.1 or 10%."
)
_FALSE_ALARM = (
    "The limit on false alarms: the largest share of the patients without the outcome "
    "who may be flagged."
)
_CONFIDENCE = "The probability with which all the limits must hold."
_BY = "A column of subgroups, such as sex. The limits then hold in each subgroup."
_SEARCH = "Search for each learner's best settings, which takes minutes."
_DRY_RUN = "Say what the file holds and what would be done, and stop."
Missed = Annotated[Text, _flag("SHARE", _MISSED)]
FalseAlarm = Annotated[Text, _flag("SHARE", _FALSE_ALARM)]
Confidence = Annotated[str, _flag("SHARE", _CONFIDENCE)]
Audit = Annotated[
    Text,
    _flag(
        "SHARE",
        "Draw this share of the cleared patients to be followed up, and mark them "
        "in the column deferlab_audit.",
    ),
]
Resamples = Annotated[
    int,
    _flag(
        "N",
        "The number of bootstrap resamples behind each interval.",
        min=1,
        max=1_000_000,
    ),
]
Seed = Annotated[int, _flag("N", "The seed of every random draw.", min=0)]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"deferlab {__version__}")
        raise typer.Exit


Version = Annotated[
    bool, _switch("--version", "Show the version.", callback=_print_version)
]


@app.callback()
def options(version: Version = False) -> None:
    """Take the flags that stand before any command."""


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def run(context: typer.Context) -> None:
    """Run the study, or a part of it, in the current folder."""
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
        Path,
        _argument(
            "A second folder of results. Differences are the second minus the first."
        ),
    ],
    out: Folder,
    resamples: Resamples = 1000,
    seed: Seed = 42,
) -> None:
    """Compare two runs of the study, and write a report."""
    from deferlab.commands.compare import compare

    compare(first, second, out=out, resamples=resamples, seed=seed)


_outcome_flag = partial(_flag, rich_help_panel="The outcome")
_limit_flag = partial(_flag, rich_help_panel="The limits")
_column_flag = partial(_flag, rich_help_panel="The other columns")
_training_flag = partial(_flag, rich_help_panel="Training and testing")
_file_flag = partial(_flag, rich_help_panel="Files")


@app.command(
    short_help="Train a model on past patients, with cut-offs that limit its errors.",
    epilog=(
        "Example: deferlab fit hospitals.csv --outcome died --id patient --missed 10% "
        "--false-alarm 25% --out hospitals.model"
    ),
)
def fit(
    file: File,
    outcome: Annotated[str, _outcome_flag("COLUMN", _OUTCOME)],
    positive: Annotated[
        Texts,
        _outcome_flag(
            "LABEL",
            "A label that means that the patient has the outcome. 1, yes and true need "
            "not be named. Repeatable.",
        ),
    ] = None,
    negative: Annotated[Texts, _outcome_flag("LABEL", _NEGATIVE)] = None,
    time: Annotated[Text, _outcome_flag("COLUMN", _TIME)] = None,
    horizon: Annotated[float | None, _outcome_flag("NUMBER", _HORIZON)] = None,
    competing: Annotated[Texts, _outcome_flag("LABEL", _COMPETING)] = None,
    missed: Annotated[Text, _limit_flag("SHARE", _MISSED)] = None,
    false_alarm: Annotated[Text, _limit_flag("SHARE", _FALSE_ALARM)] = None,
    confidence: Annotated[str, _limit_flag("SHARE", _CONFIDENCE)] = "0.95",
    by: Annotated[Text, _limit_flag("COLUMN", _BY)] = None,
    share: Annotated[
        str,
        _limit_flag(
            "SHARE",
            "The share of the patients who are held back from training to set the "
            "cut-offs.",
        ),
    ] = "0.33",
    id: Annotated[Text, _column_flag("COLUMN", "The column of IDs.")] = None,
    group: Annotated[Text, _column_flag("COLUMN", _GROUP)] = None,
    drop: Annotated[
        Texts,
        _column_flag("COLUMN", "A column that the model must not use. Repeatable."),
    ] = None,
    keep: Annotated[
        Texts,
        _column_flag(
            "COLUMN",
            "A column to use although it looks like an ID, a date or the outcome. "
            "Repeatable.",
        ),
    ] = None,
    categorical: Annotated[
        Texts,
        _column_flag(
            "COLUMN",
            "A column whose numbers are categories, and not amounts. Repeatable.",
        ),
    ] = None,
    missing: Annotated[
        Texts,
        _column_flag(
            "VALUE",
            "A value that means unknown: 999 for every column, or chol=0 for one. "
            "Repeatable.",
        ),
    ] = None,
    external: Annotated[
        Texts,
        _training_flag(
            "PATIENTS",
            "Patients who are kept apart to test the rule: a second file, or the rows "
            "with a value in a column, such as site=west.",
        ),
    ] = None,
    search: Annotated[
        bool, _switch("--search", _SEARCH, rich_help_panel="Training and testing")
    ] = False,
    dry_run: Annotated[
        bool, _switch("--dry-run", _DRY_RUN, rich_help_panel="Training and testing")
    ] = False,
    out: Annotated[
        Path | None,
        _file_flag("FILE", "The model's file to write.", callback=_expanded),
    ] = None,
    sheet: Annotated[Text, _file_flag("NAME", _SHEET)] = None,
    encoding: Annotated[Text, _file_flag("NAME", _ENCODING)] = None,
) -> int:
    """Train a model on past patients, with cut-offs that limit its errors.

    Some patients are held back from training to set the cut-offs. The command writes
    the model, a private file of patients, and a page for a hospital's board. It exits
    with 3 if a limit is broken on the external patients.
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
    outcome: Annotated[Text, _flag("COLUMN", _OUTCOME)] = None,
    probability: Annotated[
        Texts, _flag("COLUMN", f"{_PROBABILITY} Repeat it to compare several models.")
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    time: Time = None,
    horizon: Horizon = None,
    competing: Competing = None,
    at_horizon: AtHorizon = False,
    tau: Tau = None,
    rate: Annotated[Text, _flag("SHARE", _RATE, show_default="0.3")] = None,
    cutoffs: CutoffsFile = None,
    by: Annotated[
        Texts,
        _flag(
            "COLUMN",
            "A column of subgroups, each of which gets its own results. Repeatable.",
        ),
    ] = None,
    score: Annotated[Texts, _flag("COLUMN", _SCORE)] = None,
    members: Annotated[
        Texts,
        _flag(
            "COLUMNS",
            "The columns of an ensemble's probabilities, such as 'seed*'. Their "
            "variance is tried as a score.",
        ),
    ] = None,
    reviewer: Annotated[Text, _flag("SHARES", _REVIEWER, show_default="1,1")] = None,
    aurc: Annotated[
        bool,
        _switch(
            "--aurc",
            "Add the area under the risk-coverage curve (AURC), and its excess "
            "over a perfect ranking.",
        ),
    ] = False,
    classes: Classes = None,
    critical: Critical = None,
    correct: Annotated[
        Text,
        _flag(
            "COLUMN",
            "In place of --outcome: the column that says whether the model's "
            "answer was right.",
        ),
    ] = None,
    confidence: Annotated[
        Texts,
        _flag(
            "COLUMN",
            "With --correct: a column of the model's confidence in its answer. "
            "Repeatable.",
        ),
    ] = None,
    group: Group = None,
    resamples: Resamples = 1000,
    seed: Seed = 42,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Report what deferring patients would do with your own model's predictions.

    For two classes, give --outcome and --probability. For more, give --outcome and
    --classes. If you know only which answers were right, give --correct.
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
    outcome: Annotated[str, _flag("COLUMN", _OUTCOME)],
    out: Annotated[Path, _path("FILE", "The JSON file to write.")],
    probability: Probability = None,
    missed: Missed = None,
    false_alarm: FalseAlarm = None,
    confidence: Confidence = "0.95",
    by: Annotated[Text, _flag("COLUMN", _BY)] = None,
    review: Annotated[
        Text,
        _flag(
            "SHARE",
            "In place of limits: the share of the patients that clinicians can review.",
        ),
    ] = None,
    flag: Annotated[
        Text,
        _flag(
            "SHARE",
            "With --review: the share of the patients to flag. Without it, no one "
            "is flagged.",
        ),
    ] = None,
    classes: Classes = None,
    each_positive: Annotated[
        bool,
        _switch(
            "--each-positive",
            "With --classes: keep the limit on the missed for each positive label.",
        ),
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
    """Set cut-offs on your own model's predictions, with limits on the errors.

    Give --missed, --false-alarm or both. The model must not have trained on these
    patients.
    """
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
    prevalence: Annotated[
        str, _flag("SHARE", "The share of patients who are positive.")
    ],
    missed: Missed = None,
    false_alarm: FalseAlarm = None,
    auroc: Annotated[
        float,
        _flag("NUMBER", "The area under the ROC curve that you expect of the model."),
    ] = 0.8,
    confidence: Confidence = "0.95",
    subgroups: Annotated[
        int, _flag("N", "The number of subgroups in which the limits must hold.")
    ] = 1,
) -> None:
    """Say how many patients you need for some limits, before you have any data."""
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
    tau: Annotated[float | None, _flag("NUMBER", _TAU)] = None,
    rate: Annotated[Text, _flag("SHARE", _RATE)] = None,
    capacity: Annotated[
        int | None, _flag("N", "Defer exactly this many patients.", min=0)
    ] = None,
    method: Annotated[Text, _flag("NAME", _METHOD, show_default="h_tau_ccr")] = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """List whom to defer, from your own model's predictions.

    Give --cutoffs to apply a rule. For a fixed number of reviews, give --probability
    and --tau, with either --rate or --capacity.
    """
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
    model: Annotated[Path, _argument("A model that `deferlab fit` wrote.")],
    file: File,
    out: List,
    cutoffs: CutoffsFile = None,
    audit: Audit = None,
    accept: Annotated[Texts, _flag("COLUMN", _ACCEPT)] = None,
    reasons: Annotated[bool, _switch("--reasons", _REASONS)] = False,
    trust: Annotated[
        Texts,
        _flag(
            "TYPE",
            "A Python type that you trust, and that a model with your own learner "
            "needs in order to load. Repeatable.",
        ),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Clear, flag or defer each new patient, with a model from `deferlab fit`."""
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
        list[Path], typer.Argument(help="Every list that this rule has made so far.")
    ],
    cutoffs: Annotated[
        Path, _path("FILE", "The model, or the file of cut-offs, that made the lists.")
    ],
    out: Folder,
    outcome: Annotated[
        Text, _flag("COLUMN", f"{_OUTCOME} A blank means not yet known.")
    ] = None,
    outcomes: Annotated[
        Path | None,
        _path("FILE", "A file with the column --outcome, if the lists lack it."),
    ] = None,
    id: Annotated[
        Text,
        _flag(
            "COLUMN",
            "The column of patients' IDs, which also joins --outcomes to the lists.",
        ),
    ] = None,
    date: Annotated[
        Text, _flag("COLUMN", "The column with the date of each decision.")
    ] = None,
    wait: Annotated[int | None, _flag("DAYS", _WAIT, min=0)] = None,
    others_negative: Annotated[bool, _switch("--others-negative", _OTHERS)] = False,
    audit: Annotated[
        Text,
        _flag(
            "SHARE",
            "The share of the cleared who were followed up, if you drew them yourself.",
        ),
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    time: Time = None,
    competing: Competing = None,
    at_horizon: AtHorizon = False,
    group: Group = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> int:
    """Test whether a rule in use still keeps its limits.

    The command exits with 3 on an alarm, and with 4 if it cannot tell.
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
    members: Annotated[
        Path,
        _argument(
            "A .npy array of an ensemble's probabilities, shaped members x cases x "
            "classes."
        ),
    ],
    out: Folder,
    labels: Annotated[
        Path | None, _path("FILE", "A file of each case's true class, counted from 0.")
    ] = None,
    critical: Critical = None,
    shifted: Annotated[
        Path | None,
        _path("FILE", "The same members' array for other cases, such as a new site's."),
    ] = None,
    resamples: Resamples = 1000,
    seed: Seed = 42,
) -> None:
    """Split an ensemble's uncertainty by class, and write a report."""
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
