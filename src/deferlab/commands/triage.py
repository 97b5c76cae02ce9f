from pathlib import Path

from deferlab import checks
from deferlab.commands.console import check_outputs, warn
from deferlab.errors import InputError
from deferlab.files.predictions import probabilities
from deferlab.files.reading import read_table
from deferlab.files.writing import write_list
from deferlab.predictions import Predictions
from deferlab.selective.calibration import empty_queues, wrong_column
from deferlab.selective.rejection import defer, defer_to_capacity
from deferlab.selective.scores import h_tau


def triage(
    file: Path,
    sheet: str | None,
    encoding: str | None,
    probability: str,
    tau: float,
    rate: str | None,
    capacity: int | None,
    seed: int,
    out: Path,
) -> None:
    if (rate is None) == (capacity is None):
        raise InputError("give exactly one of --rate and --capacity")
    check_outputs([out], file)
    checks.threshold(tau)
    rates = [] if rate is None else _rates(rate)
    table = read_table(file, [probability], checks.MAX_PREDICTIONS, sheet, encoding)

    predictions = Predictions.binary(probabilities(table, probability), tau)
    deferred = (
        defer(predictions, rate=rates, seed=seed)
        if capacity is None
        else defer_to_capacity(predictions, capacity, seed=seed)
    )
    predicted, score = predictions.predicted, h_tau(predictions.p, tau)
    added = {"predicted": predicted, "score": score, "deferred": deferred}
    named = write_list(table, added, out, numeric=[probability])

    for note in (*table.notes, *named):
        print(note)
    warn(wrong_column(predictions) + empty_queues(predictions))
    negatives, positives = deferred[predicted == 0], deferred[predicted == 1]
    print(
        f"Deferred {deferred.sum():,} of {len(deferred):,}: "
        f"{negatives.sum():,} of {len(negatives):,} predicted negative, and "
        f"{positives.sum():,} of {len(positives):,} predicted positive."
    )
    print(f"The list is {out}")


def _rates(text: str) -> list[float]:
    parts = text.split(",")
    try:
        rates = [float(part.strip().replace("%", "e-2")) for part in parts]
    except ValueError as error:
        raise InputError(f"--rate must look like 0.3, 30% or 0.2,0.5, not {text!r}") from error
    # "0,1" could be a decimal comma as well as two rates.
    if len(parts) == 2 and parts[0] == "0" and parts[1].isdigit():
        raise InputError(f"--rate {text} is ambiguous: write rates with a decimal point")
    return checks.rate_per_queue(rates[0] if len(rates) == 1 else rates)
