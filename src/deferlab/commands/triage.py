from pathlib import Path

from deferlab.commands.console import check_outputs, warn
from deferlab.data.predictions import probabilities
from deferlab.data.reading import read_table
from deferlab.data.writing import write_table
from deferlab.errors import InputError
from deferlab.selective import inputs
from deferlab.selective.calibration import empty_queues
from deferlab.selective.rejection import defer, defer_to_capacity
from deferlab.selective.scores import h_tau


def triage(
    file: Path,
    sheet: str | None,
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
    inputs.threshold(tau)
    rates = [] if rate is None else _rates(rate)
    table = read_table(file, [probability], inputs.MAX_PREDICTIONS, sheet)
    for name in filter(table.has, ("predicted", "score", "deferred")):
        raise InputError(f"{file} already has a column {name!r}, which triage adds: rename it")

    p = probabilities(table, probability)
    deferred = (
        defer(p, tau, rates, seed=seed)
        if capacity is None
        else defer_to_capacity(p, tau, capacity, seed)
    )
    added = {"predicted": (p >= tau).astype(int), "score": h_tau(p, tau), "deferred": deferred}
    decimal = "," if table.decimal_mark == "," else "."
    write_table(table.cells.assign(**added), out, table.delimiter, decimal)

    for note in table.notes:
        print(note)
    warn(empty_queues(p, tau))
    print(
        f"Deferred {deferred.sum():,} of {len(p):,}: "
        f"{deferred[p < tau].sum():,} of {(p < tau).sum():,} predicted negative, and "
        f"{deferred[p >= tau].sum():,} of {(p >= tau).sum():,} predicted positive."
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
    return inputs.rate_per_queue(rates[0] if len(rates) == 1 else rates)
