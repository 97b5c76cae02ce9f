import warnings
from pathlib import Path

from deferlab import decomposition
from deferlab.commands.console import check_outputs, conclude
from deferlab.errors import InputError
from deferlab.files.predictions import read_array, read_labels
from deferlab.perclass.inputs import member_array


def decompose(
    members: Path, labels: Path | None, critical: str | None, resamples: int, seed: int, out: Path
) -> None:
    outputs = [out / name for name in ("scores.csv", *decomposition.STUDY_FILES)]
    check_outputs(outputs, members, labels)
    try:
        chosen = [int(k) for k in critical.split(",")] if critical else []
    except ValueError as error:
        raise InputError(f"--critical takes class numbers, as 2,3, not {critical!r}") from error
    array = member_array(read_array(members))
    label, notes = read_labels(labels, array.shape[1]) if labels else (None, ())

    # The advice carries the same warnings, without Python's file and line.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        scores = decomposition.decompose(
            array, critical=chosen, labels=label, resamples=resamples, seed=seed
        )
    scores.write(out)
    harms = scores.study.worse_than_no_deferral(scores.advice.policy) if scores.study else []
    policy = scores.advice.policy if chosen else "none"
    lines = ["{} members, {:,} cases, {} classes.".format(*array.shape), *notes]
    lines.append(f"Recommended policy: {policy}, because {scores.advice.reason}.")
    report = f"\nThe report is {out / 'report.html'}" if labels else ""
    conclude(lines, scores.advice.warnings + harms, f"The scores are {out / 'scores.csv'}{report}")
