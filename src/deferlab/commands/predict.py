"""`deferlab predict`: a list of new patients, scored by a fitted model."""

from pathlib import Path

from deferlab.commands.console import check_outputs, conclude, printed_warnings
from deferlab.errors import InputError
from deferlab.files.reading import InputFile
from deferlab.files.writing import check_suffix, write_list
from deferlab.model.model_file import load_cutoffs, load_model


def predict(
    file: Path,
    source: InputFile,
    *,
    rule: Path | None,
    trust: list[str],
    accept: list[str],
    audit: float | None,
    reasons: bool,
    out: Path,
) -> None:
    """Score the patients of `source` with the model in `file`, and write their list."""
    check_outputs([out], source.file, file, rule)
    check_suffix(out)
    with printed_warnings():
        model = load_model(file, trust)
        cutoffs = load_cutoffs(rule) if rule else model.cutoffs
    if audit and not cutoffs:
        raise InputError("--audit draws among the cleared, and so needs cut-offs")
    by = cutoffs.by if cutoffs else None
    table = source.read(*(feature.name for feature in model.schema), by)

    made = model.make_list(table, cutoffs, accept=accept, audit=audit, reasons=reasons)
    named = write_list(table, made.columns, out, by=by)
    summary = (
        f"The model {model.id} of {model.name} scored {len(table.cells):,} patients."
    )
    conclude(
        [*table.notes, *named, summary, *made.lines],
        made.warnings,
        f"The list is {out}",
    )
