"""`deferlab decompose`: the analysis by class, from arrays in files."""

import warnings
from pathlib import Path

from deferlab import decomposition
from deferlab.commands.console import check_outputs, conclude
from deferlab.errors import InputError, about
from deferlab.files.predictions import read_array, read_labels
from deferlab.perclass.inputs import member_array, shifted_array
from deferlab.perclass.scores import check_probabilities
from deferlab.report.wording import shift_in_words


def decompose(
    members: Path,
    *,
    labels: Path | None,
    shifted: Path | None,
    critical: str | None,
    resamples: int,
    seed: int,
    out: Path,
) -> None:
    """Decompose the array in `members`, and write the scores and the report in
    `out`.
    """
    check_outputs(
        [out / name for name in decomposition.FILES], members, labels, shifted
    )
    decomposition.refuse_another_report(out)
    chosen = _class_numbers(critical)
    array = read_array(members)
    with about(members):
        check_probabilities(member_array(array))
    of_shifted = None
    if shifted:
        of_shifted = read_array(shifted)
        with about(shifted):
            check_probabilities(shifted_array(of_shifted, array))
    label, notes = read_labels(labels, array.shape[1]) if labels else (None, ())

    # The advice carries the same warnings, without Python's file and line.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        scores = decomposition.decompose(
            array,
            critical=chosen,
            labels=label,
            shifted=of_shifted,
            resamples=resamples,
            seed=seed,
        )
    scores.write(out)

    advice = scores.advice
    lines = ["{} members, {:,} cases, {} classes.".format(*array.shape), *notes]
    policy = advice.policy if chosen else "none"
    lines.append(f"Recommended policy: {policy}, because {advice.reason}.")
    if scores.study and chosen:
        lines.append(
            "That is the advice of Toure and Stephens. The report shows which policy "
            "does best on your labels."
        )
    if scores.detection is not None:
        lines.append(shift_in_words(scores.detection))
    harms = scores.study.worse_than_no_deferral(advice.policy) if scores.study else []
    where = f"The scores are {out / 'scores.csv'}\nThe report is {out / 'report.html'}"
    conclude(lines, advice.warnings + harms, where)


def _class_numbers(critical: str | None) -> list[int]:
    try:
        return [int(k) for k in critical.split(",")] if critical else []
    except ValueError as error:
        raise InputError(
            f"--critical takes class numbers, as 2,3, not {critical!r}"
        ) from error
