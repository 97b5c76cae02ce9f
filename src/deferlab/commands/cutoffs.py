"""`deferlab cutoffs`: from a file of predictions and outcomes to a file of cut-offs."""

from pathlib import Path

from deferlab.commands.console import check_outputs, conclude
from deferlab.errors import InputError
from deferlab.files.patients_file import patients_path, what_may_leave
from deferlab.files.reading import InputFile
from deferlab.triage.cutoffs_from_table import CutoffsSettings, cutoffs_from_table
from deferlab.triage.promise import promise, rule_and_reviews


def cutoffs(source: InputFile, settings: CutoffsSettings, out: Path) -> None:
    """Set cut-offs on the rows of `source`, write them, and say what they promise."""
    if out == patients_path(out):
        raise InputError(
            f"{out} is the name of the private file of patients: end --out in .json"
        )
    check_outputs([out, patients_path(out)], source.file)
    settings.check()
    outcome = settings.outcome
    table = source.read(
        outcome.name, outcome.time, settings.probability, settings.group, settings.by
    )
    made = cutoffs_from_table(table, settings)
    described = f"{source.file.name}, column {made.origin.column}"
    earlier = made.cutoffs.as_stored().write(out, source=described)

    promised = promise(made.cutoffs, made.origin)
    lines = [*made.notes, rule_and_reviews(made.cutoffs), *promised.lines]
    if earlier:
        lines.append(f"The file that was there is kept as {earlier}.")
    where = f"{what_may_leave(out)}\nThe cut-offs are in {out}"
    conclude(lines, [*promised.warnings, *made.warnings], where)
