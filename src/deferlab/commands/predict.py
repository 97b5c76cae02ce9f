from pathlib import Path

from deferlab.commands.console import check_outputs, conclude, printed_warnings
from deferlab.errors import InputError
from deferlab.files.reading import Source
from deferlab.files.writing import check_suffix, write_list
from deferlab.model.model_file import load_cutoffs, load_model
from deferlab.triage import lists
from deferlab.triage.lists import decide
from deferlab.triage.promise import check_origin


def predict(
    file: Path, source: Source, rule: Path | None, trust: list[str], audit: float | None, out: Path
) -> None:
    check_outputs([out], source.file, file, rule)
    check_suffix(out)
    with printed_warnings():
        model = load_model(file, trust)
        cutoffs = load_cutoffs(rule) if rule else model.cutoffs
    if cutoffs:
        check_origin(cutoffs, model.origin)
    elif audit:
        raise InputError("--audit draws among the cleared, and so needs cut-offs")
    by = cutoffs.by if cutoffs else None
    table = source.read(*(feature.name for feature in model.schema), by)

    scored = model.score(table)
    added, is_trained = lists.scores(scored), scored.scores[lists.TRAINED]
    summary = f"The model {model.id} of {model.name} scored {len(scored):,} patients"
    if cutoffs:
        decided, lines, warnings = decide(cutoffs, table, scored.p, model.origin, is_trained, audit)
        added, lines = added | decided, [f"{summary}.", *lines]
    else:
        lines = [
            f"{summary}, and predicts {scored.predicted.sum():,} of them positive at its "
            f"threshold of {model.tau:.3g}."
        ]
        trained = f"The model was trained on {is_trained.sum():,} of these rows, as the list notes."
        warnings = [trained] if is_trained.any() else []
    named = write_list(table, added | lists.labels(model.origin, cutoffs, scored), out)
    conclude([*table.notes, *named, *lines], [*scored.warnings, *warnings], f"The list is {out}")
