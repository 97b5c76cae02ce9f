from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from deferlab import checks
from deferlab.checks import Flags, Floats
from deferlab.commands import inputs
from deferlab.commands.console import check_outputs, conclude, printed_warnings
from deferlab.errors import InputError
from deferlab.files.predictions import probabilities
from deferlab.files.reading import InputFile
from deferlab.files.table import Table
from deferlab.files.writing import write_list
from deferlab.model.model_file import load_cutoffs
from deferlab.predictions import Predictions
from deferlab.selective.cautions import empty_queues, wrong_column
from deferlab.selective.methods import PROPOSED, Method, as_method
from deferlab.selective.rejection import defer, defer_to_capacity
from deferlab.triage import lists
from deferlab.triage.list_reading import last_added, read_risks, unfamiliar_rows


def by_cutoffs(
    source: InputFile, column: str | None, cutoffs_file: Path, audit: float | None, out: Path
) -> None:
    check_outputs([out], source.file, cutoffs_file)
    with printed_warnings():
        cutoffs = load_cutoffs(cutoffs_file)
    if not (columns := [column] if column else cutoffs.provenance.summed):
        raise InputError("name the column of probabilities, with --probability")
    table = source.read(*columns, cutoffs.by)
    risks = read_risks(table, columns)
    decided = lists.decide(cutoffs, table, risks, audit)
    rule = lists.rule_label(risks, cutoffs, is_guaranteed=decided.promise.is_guarantee)
    if risks.origin.model:
        table = _with_predicted(table, decided.columns["decision"])
    named = write_list(
        table, decided.columns | {lists.RULE: rule}, out, numeric=columns, by=cutoffs.by
    )
    warnings = [*decided.warnings, *wrong_column(Predictions.binary(risks.p, 0.5))]
    conclude([*table.notes, *named, *decided.lines], warnings, f"The list is {out}")


def _with_predicted(table: Table, decision: ArrayLike) -> Table:
    """Bring a model's own column `predicted` in line with the first decisions made from it."""
    column = last_added(table, "predicted")
    if not column or table.has(column.removesuffix("predicted") + "decision"):
        return table
    predicted = lists.predicted_class(decision, table.numbers(column))
    return replace(table, cells=table.cells.assign(**{column: pd.array(predicted, "Int64")}))


def by_quota(
    source: InputFile,
    probability: str,
    out: Path,
    tau: float | None,
    rate: str | None,
    capacity: int | None,
    method_name: str | None,
    seed: int,
) -> None:
    if tau is None:
        raise InputError("give the decision threshold as --tau, or else give --cutoffs")
    if (rate is None) == (capacity is None):
        raise InputError("give exactly one of --rate and --capacity")
    check_outputs([out], source.file)
    checks.threshold(tau)
    method, rates = as_method(method_name or PROPOSED), [] if rate is None else inputs.rates(rate)
    table = source.read(probability)

    predictions = Predictions.binary(probabilities(table, probability), tau)
    warnings = wrong_column(predictions)
    warnings += empty_queues(predictions) if method.class_conditioned else []
    if capacity is None:
        asked = rates if rates[0] != rates[1] else rates[0]
        deferred = defer(predictions, None, asked, method, seed)
        warnings += _lost_to_rounding(method, predictions, rates, deferred)
    else:
        deferred = defer_to_capacity(predictions, capacity, method, seed)
    predicted = predictions.predicted
    negatives, positives = deferred[predicted == 0], deferred[predicted == 1]
    counted = (
        f"Deferred {deferred.sum():,} of {len(deferred):,}: "
        f"{negatives.sum():,} of {len(negatives):,} predicted negative, and "
        f"{positives.sum():,} of {len(positives):,} predicted positive."
    )
    lines = [counted, *(_band(predictions.p, deferred) if method.score != "random" else [])]
    is_guarded = unfamiliar_rows(table) & (predicted == 0) & ~deferred
    if is_guarded.any():
        lines.append(
            f"Another {is_guarded.sum():,} predicted negative are deferred beyond the quota, "
            "because the model does not know them."
        )
    added = {
        "predicted": predicted,
        "score": method.scores(predictions),
        "deferred": deferred | is_guarded,
    }
    named = write_list(table, added, out, numeric=[probability])
    conclude([*table.notes, *named, *lines], warnings, f"The list is {out}")


def _band(p: Floats, deferred: Flags) -> list[str]:
    """Each run of probabilities in which someone is deferred. Entropy with CCR can have two."""
    if not deferred.any():
        return []
    by_value = pd.Series(deferred).groupby(p).agg(["any", "all"])
    inside, run = by_value["any"], (~by_value["any"]).cumsum()
    ends = by_value.index.to_series()[inside].groupby(run[inside]).agg(["min", "max"])
    bands = " and ".join(f"from {low:.4g} to {high:.4g}" for low, high in ends.to_numpy())
    lines = [f"The band of deferred probabilities runs {bands}."]
    if (inside & ~by_value["all"]).any():
        lines.append("At its edge, a seeded draw chose among patients with equal scores.")
    return lines


def _lost_to_rounding(
    method: Method, predictions: Predictions, rates: Sequence[float], deferred: Flags
) -> list[str]:
    queues = ("predicted negatives", "predicted positives")
    names = queues if method.class_conditioned else ("patients",)
    queue = method.queues(predictions)
    return [
        f"None of the {name} is deferred, because {rates[k]:g} of {(queue == k).sum():,} rounds "
        "down to 0. For so few patients, use --capacity or --cutoffs."
        for k, name in enumerate(names)
        if rates[k] > 0 and k in queue and not deferred[queue == k].any()
    ]
