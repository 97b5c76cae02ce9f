"""What the terminal says of a model that was just fitted."""

from pathlib import Path

from deferlab.errors import listing
from deferlab.files.patients_file import what_may_leave
from deferlab.model.fitted_model import FittedModel
from deferlab.selective.verdicts import LIMIT_NAMES


def summary_of_fit(model: FittedModel, path: Path) -> list[str]:
    """Say what the model lacks, whether its limits held, and which file to deploy, if any."""
    lines = [f"{model.name}: {line}" for line in left_out(model)]
    if cutoffs := model.cutoffs:
        lines += [f"Warning: {model.name}: {line}" for line in cutoffs.closed_exits()]
        for name, verdict in (cutoffs.verdicts or {}).items():
            limit = f"the limit on {LIMIT_NAMES[name]}"
            lines.append(f"{model.name}: on the external patients, {limit} is {verdict}.")
        if cutoffs.why_refused:
            return [*lines, f"{model.name}: {cutoffs.why_refused}"]
    return [*lines, f"{model.name}: the model to deploy is {path}", what_may_leave(path)]


def left_out(model: FittedModel) -> list[str]:
    """Name the learners that the model does without, if there are any."""
    if not model.left_out:
        return []
    return [f"The model leaves out {listing(model.left_out)}, which would store patients' rows."]
