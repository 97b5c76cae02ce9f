"""Reading the shares that flags give as text, such as 0.1 or 10%."""

from typing import Any

from deferlab import checks
from deferlab.errors import InputError
from deferlab.selective.decisions import Reviewer


def shares(text: str, option: str, example: str) -> list[float]:
    """Read shares that commas divide. A decimal comma is refused as ambiguous.

    >>> shares("0.2, 50%", "--rate", "0.3")
    [0.2, 0.5]
    """
    parts = text.split(",")
    try:
        values = [float(part.strip().replace("%", "e-2")) for part in parts]
    except ValueError as error:
        raise InputError(f"{option} must look like {example}, not {text!r}") from error
    # "0,1" could be a decimal comma as well as two shares.
    if len(parts) == 2 and parts[0] == "0" and parts[1].isdigit():
        raise InputError(
            f"{option} {text} is ambiguous: write shares with a decimal point"
        )
    return values


def share(text: str | None, option: str, *, is_strict: bool = True) -> Any:
    """Read one share, or give None for a flag that was not given.

    Unless it `is_strict`, 0 and 1 are shares too. Anything else is refused.
    """
    if text is None:
        return None
    values = shares(text, option, "0.1 or 10%")
    if len(values) > 1:
        raise InputError(f"{option} takes one share, such as 0.1 or 10%, not {text!r}")
    if 1 < values[0] < 100 and "%" not in text:
        raise InputError(
            f"{option} must lie strictly between 0 and 1: for {text} percent, write "
            f"{text}%"
        )
    return (
        values[0]
        if values[0] in (0, 1) and not is_strict
        else checks.share(values[0], option)
    )


def rates(text: str) -> list[float]:
    """Read `--rate` as the negative queue's rate and the positive queue's."""
    values = shares(text, "--rate", "0.3, 30% or 0.2,0.5")
    return checks.rate_per_queue(values[0] if len(values) == 1 else values)


def reviewer(text: str | None) -> Reviewer:
    """Read `--reviewer`. Without it, the reviewer is always right."""
    if text is None:
        return Reviewer()
    values = shares(text, "--reviewer", "0.9,0.8")
    if len(values) != 2 or not all(0 <= value <= 1 for value in values):
        raise InputError(
            "--reviewer takes a sensitivity and a specificity, as 0.9,0.8, not "
            f"{text!r}"
        )
    return Reviewer(*values)
