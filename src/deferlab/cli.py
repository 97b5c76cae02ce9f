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
    from deferlab.commands.run import run

    run(context.args)


@app.command()
def evaluate(
    file: File,
    outcome: Annotated[str, typer.Option(help="The column of true outcomes.")],
    probability: Probability,
    out: Folder,
    positive: Annotated[
        list[str] | None, typer.Option(help="A positive label. Repeatable.")
    ] = None,
    negative: Annotated[
        list[str] | None, typer.Option(help="A negative label, if there are several.")
    ] = None,
    tau: Annotated[
        float | None, typer.Option(help="The decision threshold.", show_default="the prevalence")
    ] = None,
    group: Annotated[
        str | None, typer.Option(help="The column that joins one patient's rows.")
    ] = None,
    resamples: Resamples = 1000,
    seed: Seed = 42,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Does deferral shut out your minority class? Writes curves.csv, areas.csv and report.html."""
    from deferlab.commands.evaluate import evaluate

    labels = positive or [], negative or []
    evaluate(file, sheet, encoding, outcome, labels, probability, group, tau, resamples, seed, out)


@app.command()
def triage(
    file: File,
    probability: Probability,
    tau: Annotated[float, typer.Option(help="The decision threshold.")],
    out: Annotated[
        Path,
        typer.Option(help="The file to write: .csv, .tsv, .xlsx or .parquet.", callback=_expanded),
    ],
    rate: Annotated[
        str | None,
        typer.Option(
            help="The share to defer: 0.3, or 0.2,0.5 for the negative and positive queues."
        ),
    ] = None,
    capacity: Annotated[int | None, typer.Option(min=0, help="Defer exactly this many.")] = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Whom to defer. Adds the columns predicted, score and deferred; needs no outcomes."""
    from deferlab.commands.triage import triage

    triage(file, sheet, encoding, probability, tau, rate, capacity, seed, out)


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
