from collections.abc import Sequence
from pathlib import Path

from deferlab.commands.console import check_outputs, warn
from deferlab.commands.inputs import Source
from deferlab.commands.lists import decide
from deferlab.ensemble.model_file import load_cutoffs, load_model
from deferlab.files.writing import check_suffix, write_list
from deferlab.selective import lists
from deferlab.selective.guarantee import check_origin


def predict(
    model_file: Path, source: Source, cutoffs_file: Path | None, trust: Sequence[str], out: Path
) -> None:
    check_outputs([out], source.file, model_file, cutoffs_file)
    check_suffix(out)
    model = load_model(model_file, trust)
    if cutoffs := load_cutoffs(cutoffs_file) if cutoffs_file else model.cutoffs:
        check_origin(cutoffs, model.origin)
    table = source.read(*(feature.name for feature in model.schema))

    scored = model.score(table)
    added, is_trained = lists.scores(scored), scored.scores[lists.TRAINED]
    summary = f"The model {model.id} of {model.name} scored {len(scored):,} patients"
    if cutoffs:
        decided, lines, warnings = decide(cutoffs, scored.p, model.origin, is_trained)
        added, lines = added | decided, [f"{summary}.", *lines]
    else:
        positive = (
            f"{scored.predicted.sum():,} of them positive at its threshold of {model.tau:.3g}"
        )
        lines = [f"{summary}, and predicts {positive}."]
        trained = f"The model was trained on {is_trained.sum():,} of these rows, as the list notes."
        warnings = [trained] if is_trained.any() else []
    named = write_list(table, added | lists.labels(model.origin, cutoffs, scored), out)
    print(*table.notes, *named, *lines, sep="\n")
    warn([*scored.warnings, *warnings])
    print(f"The list is {out}")
