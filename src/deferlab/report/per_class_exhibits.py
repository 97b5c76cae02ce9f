"""The figures of Toure and Stephens that any set of members can give, with their
captions.
"""

from collections.abc import Sequence

import pandas as pd

from deferlab.perclass.scores import RELIABLE_RHO
from deferlab.perclass.shift import OVERALL_SCORES
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures import case_scores, per_class
from deferlab.report.wording import SCORES

CONFUSION = (
    "Each cell says how much probability the members move between two classes. It is "
    "the mean of sqrt(C_i C_j) max(0, -r_ij), times 1000, where r is the correlation "
    "over the members. The names of critical classes are red. This is Fig. 8 of Toure "
    "and Stephens."
)
_BINS = "The scale is logarithmic, and the first bin also holds all lower values."


def agreement(scores: pd.DataFrame) -> Exhibit:
    """Make the figure of the sum of C against MI."""
    caption = (
        "Each dot is a case. The sum of C approximates mutual information (MI), so the "
        "dots should lie near the line. In their Fig. 4, Toure and Stephens find a "
        "Pearson correlation of 0.988 and a Spearman correlation of 0.998."
    )
    return Exhibit(
        "agreement",
        "The sum of C against MI",
        caption=caption,
        content=case_scores.agreement(scores),
    )


def skewness(scores: pd.DataFrame, classes: Sequence[str]) -> Exhibit:
    """Make the figure of each class's distribution of rho."""
    caption = (
        "Rho measures how skewed the members' probabilities for a class are. Above "
        f"{RELIABLE_RHO}, that class's C_k is unreliable. The last bin also holds all "
        "higher values. These are Figs 3 and 10 of Toure and Stephens."
    )
    drawn = case_scores.skewness(scores, classes)
    return Exhibit(
        "skewness", "Where C_k can be trusted", caption=caption, content=drawn
    )


def profiles(table: pd.DataFrame, classes: Sequence[str]) -> Exhibit:
    """Make the figure of each true class's profile."""
    caption = (
        "Each row is a true class, and shows which classes its cases' uncertainty is "
        "about. A row sums to 1. Cases on which all members agree are left out. This "
        "is Fig. 6 of Toure and Stephens."
    )
    drawn = per_class.profiles(table, classes)
    return Exhibit("profiles", "Each class's profile", caption=caption, content=drawn)


def shift_scores(familiar: pd.DataFrame, shifted: pd.DataFrame) -> Exhibit:
    """Make the figure of the scores' distributions, for familiar and for shifted
    cases.
    """
    caption = (
        f"A score detects the shift if the shifted cases lie to the right. {_BINS} "
        "This follows Figs 12 to 14 of Toure and Stephens."
    )
    titles = {score: SCORES[score] for score in OVERALL_SCORES}
    drawn = case_scores.under_shift(familiar, shifted, titles)
    return Exhibit(
        "shift_scores", "The scores under the shift", caption=caption, content=drawn
    )


def shift_terms(
    familiar: pd.DataFrame, shifted: pd.DataFrame, classes: Sequence[str]
) -> Exhibit:
    """Make the figure of each C_k's distribution, for familiar and for shifted
    cases.
    """
    caption = f"These panels show which classes the added uncertainty is about. {_BINS}"
    titles = {f"c_{k}": f"C, {name}" for k, name in enumerate(classes)}
    drawn = case_scores.under_shift(familiar, shifted, titles)
    return Exhibit(
        "shift_terms",
        "Each class's C_k under the shift",
        caption=caption,
        content=drawn,
    )
