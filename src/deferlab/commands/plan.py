"""`deferlab plan`: the size of a study, before there are any data."""

from deferlab.config.cohort import HELD_BACK
from deferlab.report.typeset import Part
from deferlab.report.wording import percent
from deferlab.triage import planning


def plan(
    missed: float | None,
    false_alarm: float | None,
    *,
    confidence: float,
    prevalence: float,
    auroc: float,
    subgroups: int,
) -> None:
    """Print how many patients some limits need, and how many will be reviewed."""
    patients, reviews = planning.plan(
        missed,
        false_alarm,
        prevalence=prevalence,
        auroc=auroc,
        confidence=confidence,
        subgroups=subgroups,
    )
    where = f" in each of {subgroups} subgroups" if subgroups > 1 else ""
    print(
        f"The fewest patients who set the cut-offs{where}, at {percent(confidence)} "
        "confidence:\n"
    )
    header = ["Errors allowed among them", *map(str.capitalize, patients.columns[1:])]
    print(Part(header, patients.map("{:,}".format).to_numpy().tolist()).text())
    print(
        "\n"
        f"What they will review, if {percent(prevalence)} of the patients are "
        "positive:\n"
    )
    rows = [
        [*(f"{n:,}" for n in sizes), f"{mean:.1%}", f"{low:.1%} to {high:.1%}"]
        for *sizes, mean, low, high in reviews.itertuples(index=False)
    ]
    header = ["Positives", "Negatives", "Cohort", "Reviewed", "10th to 90th percentile"]
    print(Part(header, rows).text())
    print(
        "\n"
        "The reviews assume normal scores of equal spread, with an AUROC of "
        f"{auroc:g}. The positives and negatives are held back from training, and are "
        f"{percent(HELD_BACK)} of the cohort. A cohort of that size{where} gives those "
        "positives in nine studies of ten."
    )
