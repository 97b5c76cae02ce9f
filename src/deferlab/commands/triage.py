"""`deferlab triage`: a list of whom to defer, by cut-offs or by a quota."""

from pathlib import Path

from deferlab import checks
from deferlab.commands import options
from deferlab.commands.console import check_outputs, conclude, printed_warnings
from deferlab.errors import InputError
from deferlab.files.reading import InputFile
from deferlab.files.writing import write_list
from deferlab.model.model_file import load_cutoffs
from deferlab.predictions import Predictions
from deferlab.selective.cautions import wrong_column
from deferlab.selective.methods import PROPOSED, as_method
from deferlab.triage import lists
from deferlab.triage.list_reading import read_risks, with_predicted
from deferlab.triage.quota_lists import Quota, decide_by_quota


def by_cutoffs(
    source: InputFile,
    column: str | None,
    *,
    cutoffs_file: Path,
    audit: float | None,
    out: Path,
) -> None:
    """Write a list that clears, flags or reviews each patient in `source`."""
    check_outputs([out], source.file, cutoffs_file)
    with printed_warnings():
        cutoffs = load_cutoffs(cutoffs_file)
    if not (columns := [column] if column else cutoffs.provenance.summed):
        raise InputError("name the column of probabilities, with --probability")
    table = source.read(*columns, cutoffs.by)
    risks = read_risks(table, columns)
    decided = lists.decide(cutoffs, table, risks=risks, audit=audit)
    rule = lists.rule_label(risks, cutoffs, is_guaranteed=decided.promise.is_guarantee)
    if risks.origin.model:
        table = with_predicted(table, decided.columns["decision"])
    named = write_list(
        table, decided.columns | {lists.RULE: rule}, out, numeric=columns, by=cutoffs.by
    )
    warnings = [*decided.warnings, *wrong_column(Predictions.binary(risks.p, 0.5))]
    conclude([*table.notes, *named, *decided.lines], warnings, f"The list is {out}")


def by_quota(
    source: InputFile,
    column: str,
    *,
    tau: float | None,
    rate: str | None,
    capacity: int | None,
    method: str | None,
    seed: int,
    out: Path,
) -> None:
    """Write a list that defers a `rate`, or a `capacity`, of the patients in
    `source`.
    """
    if tau is None:
        raise InputError("give the decision threshold as --tau, or else give --cutoffs")
    if (rate is None) == (capacity is None):
        raise InputError("give exactly one of --rate and --capacity")
    check_outputs([out], source.file)
    quota = Quota(
        tau=checks.threshold(tau),
        method=as_method(method or PROPOSED),
        rates=[] if rate is None else options.rates(rate),
        capacity=capacity,
        seed=seed,
    )
    table = source.read(column)
    decided = decide_by_quota(table, column, quota)
    named = write_list(table, decided.columns, out, numeric=[column])
    conclude(
        [*table.notes, *named, *decided.lines], decided.warnings, f"The list is {out}"
    )
