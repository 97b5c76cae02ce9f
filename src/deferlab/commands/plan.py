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
        "Some patients are held back from training, to set the cut-offs. At "
        f"{percent(confidence)} confidence, at least this many are needed{where}. With "
        "more of them, a cut-off can pass over more errors, and so leaves fewer "
        "patients for review.\n"
    )
    header = ["Errors passed over", *map(str.capitalize, patients.columns[1:])]
    print(Part(header, patients.map("{:,}".format).to_numpy().tolist()).text())
    print(
        "\n"
        f"If {percent(prevalence)} of the patients are positive, these are the cohorts "
        f"to collect{where}, and the shares of new patients who will be reviewed:\n"
    )
    rows = [
        [*(f"{n:,}" for n in sizes), f"{mean:.1%}", f"{low:.1%} to {high:.1%}"]
        for *sizes, mean, low, high in reviews.itertuples(index=False)
    ]
    header = ["Positives", "Negatives", "Cohort", "Reviewed", "10th to 90th percentile"]
    print(Part(header, rows).text())
    print(
        "\n"
        "The positives and negatives are those held back, who are "
        f"{percent(HELD_BACK)} of the cohort. A cohort of the size shown has a 90% "
        "chance of giving that many positives. The shares assume a model with an AUROC "
        f"of {auroc:g}, whose outputs are normal with equal spread in both classes."
    )
