from collections.abc import Sequence
from pathlib import Path

from deferlab.commands.console import check_outputs, warn
from deferlab.commands.inputs import Source
from deferlab.commands.lists import decide
from deferlab.ensemble.fitted import list_columns
from deferlab.ensemble.model_file import load_model
from deferlab.files.writing import check_suffix, write_list
from deferlab.selective.cutoffs_file import read_cutoffs


def predict(
    model_file: Path, source: Source, cutoffs_file: Path | None, trust: Sequence[str], out: Path
) -> None:
    check_outputs([out], source.file, model_file, cutoffs_file)
    check_suffix(out)
    cutoffs = read_cutoffs(cutoffs_file) if cutoffs_file else None
    model = load_model(model_file, trust)
    table = source.read(*(feature.name for feature in model.schema))

    predictions = model.score(table)
    added = list_columns(predictions)
    lines = [
        f"The model of {model.name} scored {len(predictions):,} patients, and predicts "
        f"{predictions.predicted.sum():,} of them positive at its threshold of {model.tau:.3g}."
    ]
    if cutoffs:
        decided, summary = decide(cutoffs, predictions.p)
        added, lines = added | decided, lines + summary
    named = write_list(table, added, out)
    print(*table.notes, *named, *lines, sep="\n")
    warn(predictions.warnings)
    print(f"The list is {out}")
