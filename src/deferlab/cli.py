"""The `deferlab` command. Each subcommand imports what it needs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from deferlab import __version__
from deferlab.errors import InputError

app = typer.Typer(
    help="Selective prediction under class imbalance. Research software, and no medical device.",
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _expanded(path: Path | None) -> Path | None:
    """A shell leaves the ~ in `--out=~/list.csv`, and in quotes."""
    return path and path.expanduser()


File = Annotated[
    Path, typer.Argument(help="A CSV, TSV, Excel, Parquet or Stata file.", callback=_expanded)
]
Outcome = Annotated[str, typer.Option(help="The column of true outcomes.")]
Positive = Annotated[list[str] | None, typer.Option(help="A positive label. Repeatable.")]
Negative = Annotated[list[str] | None, typer.Option(help="A negative label, if there are several.")]
Group = Annotated[str | None, typer.Option(help="The column that joins one patient's rows.")]
Tau = Annotated[
    float | None, typer.Option(help="The decision threshold.", show_default="the prevalence")
]
CutoffsFile = Annotated[
    Path | None,
    typer.Option(
        help="A file that `deferlab cutoffs` wrote, or a model with limits.", callback=_expanded
    ),
]
List = Annotated[
    Path, typer.Option(help="The file to write: .csv, .tsv, .xlsx or .parquet.", callback=_expanded)
]
_RATE = "The share to defer: 0.3, or 0.2,0.5 for the negative and positive queues."
Probability = Annotated[str, typer.Option(help="The column of the positive class's probability.")]
Folder = Annotated[Path, typer.Option(help="The folder to write to.", callback=_expanded)]
Resamples = Annotated[int, typer.Option(min=1, max=1_000_000, help="Bootstrap resamples.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds every random draw.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet, if several have these columns.")]
Encoding = Annotated[
    str | None, typer.Option(help="Of a text file that is not Unicode, such as gbk or cp1250.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"deferlab {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def run(context: typer.Context) -> None:
    """Run the workflow in the current folder. All arguments go to Snakemake."""
    from deferlab.launch.run import run

    run(context.args)


@app.command()
def evaluate(
    file: File,
    outcome: Outcome,
    out: Folder,
    probability: Annotated[
        list[str] | None,
        typer.Option(
            help="The column of the positive class's probability. Repeat it to compare models."
        ),
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    tau: Tau = None,
    rate: Annotated[str | None, typer.Option(help=_RATE, show_default="0.3")] = None,
    cutoffs: CutoffsFile = None,
    by: Annotated[list[str] | None, typer.Option(help="A column of subgroups. Repeatable.")] = None,
    score: Annotated[
        list[str] | None,
        typer.Option(help="A column whose highest values are deferred first. Repeatable."),
    ] = None,
    members: Annotated[
        list[str] | None, typer.Option(help="The columns of an ensemble's members, as 'seed*'.")
    ] = None,
    reviewer: Annotated[
        str | None,
        typer.Option(
            help="The reviewer's sensitivity and specificity, as 0.9,0.8.", show_default="1,1"
        ),
    ] = None,
    group: Group = None,
    resamples: Resamples = 1000,
    seed: Seed = 42,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Count the missed, the false alarms and the reviews under each method. Writes a report."""
    from deferlab.commands.evaluate.columns import Columns
    from deferlab.commands.evaluate.command import evaluate
    from deferlab.commands.inputs import OutcomeColumn, Source

    labelled = OutcomeColumn(outcome, positive or [], negative or [])
    evaluate(
        Source(file, sheet, encoding),
        Columns(labelled, probability or [], members or [], score or [], by or [], group),
        out,
        tau=tau,
        rate=rate,
        cutoffs_file=cutoffs,
        reviewer=reviewer,
        resamples=resamples,
        seed=seed,
    )


@app.command()
def cutoffs(
    file: File,
    outcome: Outcome,
    probability: Probability,
    out: Annotated[Path, typer.Option(help="The JSON file to write.", callback=_expanded)],
    missed: Annotated[
        str | None, typer.Option(help="The largest share of positives to clear, as 0.1 or 10%.")
    ] = None,
    false_alarm: Annotated[
        str | None, typer.Option(help="The largest share of negatives to flag.")
    ] = None,
    confidence: Annotated[str, typer.Option(help="How surely both limits must hold.")] = "0.95",
    positive: Positive = None,
    negative: Negative = None,
    group: Group = None,
    tau: Tau = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Find where to clear and where to flag, with guaranteed limits on the errors."""
    from deferlab.commands.cutoffs import cutoffs
    from deferlab.commands.inputs import OutcomeColumn, Source

    cutoffs(
        Source(file, sheet, encoding),
        OutcomeColumn(outcome, positive or [], negative or []),
        probability,
        out,
        missed=missed,
        false_alarm=false_alarm,
        confidence=confidence,
        group=group,
        tau=tau,
    )


@app.command()
def triage(
    file: File,
    probability: Probability,
    out: List,
    cutoffs: CutoffsFile = None,
    tau: Annotated[float | None, typer.Option(help="The decision threshold.")] = None,
    rate: Annotated[str | None, typer.Option(help=_RATE)] = None,
    capacity: Annotated[int | None, typer.Option(min=0, help="Defer exactly this many.")] = None,
    method: Annotated[
        str | None,
        typer.Option(help="How to choose, such as h_tau or h_total.", show_default="h_tau_ccr"),
    ] = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """List whom to defer. Give --cutoffs, or --tau with --rate or --capacity."""
    from deferlab.commands.inputs import Source
    from deferlab.commands.triage import by_cutoffs, by_quota

    source = Source(file, sheet, encoding)
    if cutoffs is None:
        by_quota(
            source,
            probability,
            out,
            tau=tau,
            rate=rate,
            capacity=capacity,
            method_name=method,
            seed=seed,
        )
    elif (tau, rate, capacity, method) == (None, None, None, None):
        by_cutoffs(source, probability, cutoffs, out)
    else:
        raise InputError(
            "--cutoffs decides alone: leave out --tau, --rate, --capacity and --method"
        )


@app.command()
def predict(
    model: Annotated[
        Path, typer.Argument(help="A file that the target `fit` wrote.", callback=_expanded)
    ],
    file: File,
    out: List,
    cutoffs: CutoffsFile = None,
    trust: Annotated[
        list[str] | None, typer.Option(help="A type that a learner of your own needs. Repeatable.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Score new patients with a fitted model and, by its cut-offs, clear, flag or defer each."""
    from deferlab.commands.inputs import Source
    from deferlab.commands.predict import predict

    predict(model, Source(file, sheet, encoding), cutoffs, trust or [], out)


@app.command()
def decompose(
    members: Annotated[
        Path, typer.Argument(help="A .npy array: members x cases x classes.", callback=_expanded)
    ],
    out: Folder,
    labels: Annotated[
        Path | None, typer.Option(help="True classes, counted from 0.", callback=_expanded)
    ] = None,
    critical: Annotated[str | None, typer.Option(help="Classes not to be missed, as 2,3.")] = None,
    resamples: Resamples = 1000,
    seed: Seed = 42,
) -> None:
    """Split epistemic uncertainty by class. Writes scores.csv and, given labels, a report."""
    from deferlab.commands.decompose import decompose

    decompose(members, labels, critical, resamples, seed, out)


def main() -> None:
    try:
        sys.exit(app(args=sys.argv[1:] or ["--help"], standalone_mode=False))
    except (InputError, OSError, typer.TyperException) as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        sys.exit(f"Error: {' '.join(message.split())}")
