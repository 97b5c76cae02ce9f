"""The page of the neural experiments, which begins with what they found."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from deferlab.report.exhibit import Exhibit
from deferlab.report.page import Page, Section
from deferlab.storage import PathLike
from deferlab.studies.images import layouts, summaries
from deferlab.studies.images.claims import NOT_RUN

TITLE = "Uncertainty by class, in neural networks"
PAPER = {
    "The paper, by Toure and Stephens "
    "(arXiv:2602.21160)": "https://arxiv.org/abs/2602.21160"
}
_IDEA = (
    "When a model's members disagree, mutual information (MI) says how much. Toure and "
    "Stephens split it into a term C_k for each class, so that doubt about a dangerous "
    "class can count for more. They test that on deferral, on unfamiliar images and on "
    "noisy labels."
)
_TOPICS = {
    "low_rank": "Selective prediction",
    "ensemble": "The deep ensemble",
    "dropout": "MC dropout",
    "shift": "Out-of-distribution detection",
    "end_to_end": "Label noise, end to end",
    "frozen": "Label noise, on a frozen backbone",
}
# The other experiments have stand-ins for the paper's data.
_ON_THE_PAPERS_DATA = ("shift", "end_to_end")
_STAND_INS = (
    "Fashion-MNIST and KMNIST are the paper's own data. RetinaMNIST, at 28 pixels and "
    "with its top two grades merged, stands in for the paper's retinopathy images. "
    "Fashion grades, four look-alike garments in unequal numbers, stands in for their "
    "rare classes. In both, the last two classes are critical, and a small network on "
    "pixels stands in for EfficientNet-B4.",
    "Fashion-MNIST on a frozen ResNet-18 stands in for CIFAR-10 on a frozen ResNet-50. "
    "The experiment on MIMIC-III is not rerun. On a stand-in, a number that differs "
    "from the paper's does not refute it, and the order of the scores says more than "
    "their level.",
    "Each low-rank network is trained twice: with the KL term in its loss, as the "
    "paper describes it, and without. At the paper's sizes, its numbers for the shift "
    "match ours without the term, very likely because the authors' notebook sets its "
    "weight in a way that Keras keeps at 0.",
    "Each value is a mean over seeds, with a 95% t interval. The seeds share one test "
    "set, so an interval shows the variation from training, and not that from the "
    "choice of images.",
)
_VERDICTS = (
    "The paper publishes numbers, and says which of two scores is better. A number "
    "agrees if our mean over seeds is within a tolerance of it, and agrees wholly if "
    "our whole interval is. It differs if our whole interval is outside the tolerance. "
    "Where the paper puts one score above another, we agree if our whole interval does "
    "too, and differ if it puts them the other way round. All else is unclear. Each "
    "low-rank network is trained with and without the KL term of its loss, which draws "
    "the weights towards their prior. The last table lists every verdict."
)
_CREDITS = (
    "Fashion-MNIST is by Zalando Research (MIT licence). KMNIST is by CODH, adapted "
    "from the Kuzushiji Dataset of NIJL and others (CC BY-SA 4.0). RetinaMNIST is from "
    "MedMNIST v2 (Yang et al., 2023; CC BY 4.0), after the DeepDRiD challenge, whose "
    "ophthalmologists graded it. The ResNet-18 is timm's resnet18.a1_in1k (Apache-2.0)."
)


def what_was_found(
    tables: Mapping[str, pd.DataFrame], claims: pd.DataFrame
) -> list[str]:
    """Say in a few sentences how much of the paper this run bears out."""
    figures = claims[claims["minus"].isna() & (claims["verdict"] != NOT_RUN)]
    is_own = figures["experiment"].isin(_ON_THE_PAPERS_DATA)
    by_data = {
        "On image sets that they used too": figures[is_own],
        "On our stand-ins for their other data": figures[~is_own],
    }
    tallies = [
        f"{where}, {_tally(rows)}." for where, rows in by_data.items() if len(rows)
    ]
    found = []
    if tallies:
        opening = (
            "We compare our results with the numbers that Toure and Stephens publish."
        )
        found.append(" ".join([opening, *tallies]))
    aurocs = figures[figures["metric"] == "auroc"]
    if len(aurocs):
        gaps = (
            (aurocs["estimate"] - aurocs["paper"])
            .abs()
            .groupby(aurocs["posterior"])
            .max()
        )
        found.append(
            "At detecting unfamiliar images, one kind of our networks matches all "
            f"their AUROCs to within {gaps.min():.3f}."
        )
    if "policies" in tables:
        # The interval is of the baseline's area less the recommended policy's.
        winners = summaries.winners(tables["networks"], tables["policies"])
        found.append(
            f"We test the way to defer that they recommend in {len(winners)} "
            "experiments. It clearly beats the best simpler score in "
            f"{(winners['ci_low'] > 0).sum() or 'none'} of them, and is clearly worse "
            f"in {(winners['ci_high'] < 0).sum() or 'none'}. Our networks are far "
            "smaller than theirs."
        )
    return found


def _tally(rows: pd.DataFrame) -> str:
    counts = rows["verdict"].value_counts()
    return (
        f"{counts.get('agrees', 0)} of {len(rows)} comparisons agree, "
        f"{counts.get('unclear', 0)} are unclear and {counts.get('differs', 0)} differ"
    )


def write_page(
    path: PathLike,
    *,
    found: Sequence[str],
    claims: pd.DataFrame,
    chapters: Sequence[Section],
    departures: Mapping[str, str],
    left_out: Sequence[str],
    footer: str,
) -> None:
    """Write the page around the `chapters`, and its tables of verdicts beside it."""
    folder = Path(path).parent
    claims = claims[claims["verdict"] != NOT_RUN]
    topics = {
        topic: title
        for topic, title in _TOPICS.items()
        if topic in set(claims["topic"])
    }
    warnings = list(left_out)
    if untested := [title for topic, title in _TOPICS.items() if topic not in topics]:
        warnings.append(
            f"This run does not test the paper's numbers for: {'; '.join(untested)}."
        )
    if departures:
        differences = "; ".join(
            f"{key} is {difference}" for key, difference in departures.items()
        )
        warnings.append(f"This run departs from the preset paper: {differences}.")
    verdicts = Exhibit(
        "verdicts",
        "The verdicts",
        caption=_VERDICTS,
        content=layouts.verdict_counts(claims, topics),
    )
    caption = (
        "A heading gives the tolerance. An order agrees if its interval is above 0. "
        "The paper's counts of the missed are of 1,777 critical cases, and are given "
        "where its numbers allow."
    )
    in_full = Exhibit(
        "claims",
        "Beside the paper",
        caption=caption,
        content=layouts.claims(claims, topics),
    )
    sections = [
        Section("What was found", [_IDEA, *found], warnings=warnings, links=PAPER),
        verdicts.write(folder, footer),
        Section("What was run", _STAND_INS),
        *chapters,
        in_full.write(folder, footer),
        Section("The data", [_CREDITS]),
    ]
    Page(TITLE, sections, footer).write(path)
