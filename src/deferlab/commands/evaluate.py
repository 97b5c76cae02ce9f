import warnings
from collections.abc import Sequence
from pathlib import Path

from deferlab import checks
from deferlab.commands.console import check_outputs, warn
from deferlab.errors import InputError
from deferlab.files import outcomes
from deferlab.files.predictions import probabilities
from deferlab.files.reading import read_table
from deferlab.predictions import Predictions
from deferlab.selective.calibration import calibration_bins, cautions
from deferlab.selective.comparison import compare_methods
from deferlab.selective.curves import rejection_curves
from deferlab.storage import write_csv


def evaluate(
    file: Path,
    sheet: str | None,
    encoding: str | None,
    outcome: str,
    labels: tuple[Sequence[str], Sequence[str]],
    probability: str,
    group: str | None,
    tau: float | None,
    resamples: int,
    seed: int,
    out: Path,
) -> None:
    """`labels` are the positive and the negative ones."""
    paths = [out / name for name in ("curves.csv", "areas.csv", "report.html")]
    check_outputs(paths, file)
    if tau is not None:
        checks.threshold(tau)
    columns = [outcome, probability, *filter(None, [group])]
    table = read_table(file, columns, checks.MAX_PREDICTIONS, sheet, encoding)
    p = probabilities(table, probability)
    label, _, label_notes = outcomes.binary(table, outcome, *labels)
    y = label.to_numpy()
    if y.min() == y.max():
        raise InputError(f"{file}, column {outcome!r}: it holds one class, and both are needed")
    groups = table.groups(group) if group else None
    source, tau = ("the prevalence", y.mean()) if tau is None else ("as given", tau)

    predictions = Predictions.binary(p, tau, y, groups=groups)
    curves = rejection_curves(predictions)
    # The cautions carry the same warning, without Python's file and line.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        areas = compare_methods(predictions, resamples=resamples, seed=seed)
    found = cautions(predictions)
    units = "rows" if groups is None else f"{groups.max() + 1:,} groups"
    notes = [
        f"{len(y):,} predictions, {y.sum():,} of them of positives. The threshold tau is "
        f"{tau:.4g}, {source}. Intervals come from {resamples} resamples of {units}, seed {seed}.",
        *table.notes,
        *label_notes,
    ]

    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report.evaluation_page import finding, sections
    from deferlab.report.page import write_page

    content = sections(curves, areas, calibration_bins(predictions), tau, found, notes)
    write_csv(curves, paths[0])
    write_csv(areas, paths[1])
    write_page("Whom does deferral shut out?", content, paths[2])
    print(*notes, "", *finding(curves), sep="\n")
    warn(found)
    print(f"\nThe report is {paths[2]}")
