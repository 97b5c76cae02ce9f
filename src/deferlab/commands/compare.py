"""`deferlab compare`: two folders of results, side by side."""

from pathlib import Path

from deferlab.assessment.finished_run import FinishedRun
from deferlab.assessment.two_runs import TwoRuns
from deferlab.commands.console import check_outputs, conclude
from deferlab.errors import InputError
from deferlab.files.writing import write_table
from deferlab.storage import written_together

_FILES = ("report.html", "settings.csv", "curves.csv", "differences.csv")


def compare(first: Path, second: Path, *, out: Path, resamples: int, seed: int) -> None:
    """Compare two finished runs, and write the page and its tables in `out`."""
    finished = [FinishedRun.read(first), FinishedRun.read(second)]
    if (out / "settings.json").exists():
        raise InputError(
            f"{out} is a folder of results, whose report would be lost: change --out"
        )
    if (out / "report.html").exists() and not (out / "settings.csv").exists():
        raise InputError(
            f"{out} holds another report.html, which would be lost: change --out"
        )
    check_outputs([out / name for name in _FILES])
    runs = TwoRuns.compare(*finished, resamples=resamples, seed=seed)

    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report.two_runs_page import cautions, summary, write_two_runs

    earlier = [str(path.relative_to(out)) for path in out.glob("figures/curves_*")]
    with written_together(out, earlier) as folder:
        write_table(runs.settings, folder / "settings.csv")
        write_table(runs.curves, folder / "curves.csv")
        write_table(runs.differences, folder / "differences.csv")
        write_two_runs(runs, folder)
    conclude(summary(runs), cautions(runs), f"The report is {out / 'report.html'}")
