import warnings
from pathlib import Path

from deferlab import decomposition
from deferlab.commands.console import check_outputs, warn
from deferlab.errors import InputError
from deferlab.files.predictions import read_array, read_labels
from deferlab.perclass.inputs import member_array


def decompose(
    members: Path, labels: Path | None, critical: str | None, resamples: int, seed: int, out: Path
) -> None:
    check_outputs(
        (out / name for name in ("scores.csv", *decomposition.STUDY_FILES)), members, labels
    )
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
    print("{} members, {:,} cases, {} classes.".format(*array.shape), *notes, sep="\n")
    warn(scores.advice.warnings)
    if scores.study:
        warn(scores.study.worse_than_no_deferral(scores.advice.policy))
    print(f"Recommended policy: {scores.advice.policy}, because {scores.advice.reason}.")
    print(f"The scores are {out / 'scores.csv'}")
    if labels:
        print(f"The report is {out / 'report.html'}")
