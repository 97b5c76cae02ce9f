"""How methods, scores and statistics are written for a reader."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deferlab.report.look import current_look
from deferlab.selective.bootstrap import FEWEST_RESAMPLES
from deferlab.selective.methods import CUTOFFS, NO_DEFERRAL, PROPOSED


class Markup(NamedTuple):
    """Our own text in each format. Any plain string is a user's, and is escaped."""

    text: str
    html: str
    latex: str

    @classmethod
    def of(cls, words: str) -> "Markup":
        """Take words that need no markup."""
        return cls(words, words, words)

    def plus(self, suffix: str) -> "Markup":
        """Add plain words to every form."""
        return Markup(*(form + suffix for form in self))


_ENTROPY = Markup.of("Entropy")
_H_TAU = Markup("H_tau", "H<sub>τ</sub>", r"$H_\tau$")
METHODS: dict[str, Markup] = {
    "h_total": _ENTROPY,
    "margin": Markup.of("Margin"),
    "h_tau": _H_TAU,
    "random_ccr": Markup.of("Random + CCR"),
    "h_total_ccr": _ENTROPY.plus(" + CCR"),
    "h_tau_ccr": _H_TAU.plus(" + CCR"),
    "margin_ccr": Markup.of("Margin + CCR"),
}
# The policies that a clinician is shown, as they read within a sentence.
PLAIN_NAMES = {
    NO_DEFERRAL: Markup.of("no deferral"),
    "h_total": Markup.of("entropy"),
    "h_tau": _H_TAU,
    PROPOSED: Markup.of("CCR"),
    CUTOFFS: Markup.of("the cut-off rule"),
}
SCORES = {
    "entropy": "Entropy",
    "prior_entropy": "Entropy, scaled by prevalence",
    "aleatoric": "Members' mean entropy",
    "mi": "MI",
    "neg_msp": "Negative MSP",
    "eu_var": "EU_var",
    "c_sum": "Sum of C",
    "sale_eu_crit": "Sale_EU_crit",
    "var_crit": "Var_crit",
    "ova_mi": "One-vs-all MI",
    "split_mi": "Split MI",
    "c_crit_sum": "C_crit_sum",
    "c_crit_max": "C_crit_max",
    "cbec": "CBEC",
    "miss_risk": "Miss risk",
    "random": "Random",
    "none": "No deferral",
}
RULES = {
    "argmax": "Most probable class",
    "prior": "Largest probability ÷ prevalence",
}

_STAR_LEVELS = (0.05, 0.01, 0.001)
AUSC = (
    "The critical false negative rate (FNR) is the share of the kept critical cases "
    "that are predicted safe. AUSC is the area under its selective risk curve, so "
    "lower is better. It counts 0 where no critical case is kept."
)
SCORE_NAMES = (
    "MSP is the maximum softmax probability, and CBEC is the cross-boundary epistemic "
    "confusion between safe and critical classes."
)
MISS_RISK = (
    "Miss risk is a baseline that needs no posterior: it defers the cases predicted "
    "safe that are likeliest to be critical. It ignores false alarms, the safe cases "
    "that are kept and flagged."
)


def marks_key(resamples: int) -> str:
    """Explain the marks in a table's cells, with only the stars that so many resamples
    can give.
    """
    levels = [
        f"{'*' * count} for p below {level}"
        for count, level in enumerate(_STAR_LEVELS, start=1)
        if count <= stars(0, resamples).count("*")
    ]
    return (
        "A cell gives the value, and its 95% interval in brackets. An arrow says that "
        "it is higher (↑) or lower (↓) than the reference's. A paired bootstrap says "
        f"how surely: {', '.join([*levels, 'ns for not significant'])}. A dagger (†) "
        "says that the difference also survives Holm's correction for the number of "
        "comparisons, with an interval that excludes 0, which needs "
        f"{FEWEST_RESAMPLES} resamples."
    )


def shift_in_words(detection: pd.DataFrame) -> str:
    """Say how well MI and the sum of C tell shifted cases from familiar ones."""
    auroc = detection.set_index("score")["auroc"]
    return (
        f"The AUROC for telling shifted from familiar cases is {auroc['mi']:.3f} by "
        f"MI, and {auroc['c_sum']:.3f} by the sum of C. At 0.5, a score does not tell "
        "them apart."
    )


def as_text(cell: Markup | str) -> str:
    """Give a cell as plain text."""
    return cell.text if isinstance(cell, Markup) else cell


def in_numerical_order(name: str) -> tuple[str, int, str]:
    """Give the key that sorts exhibits by their appendix, then their number, then their
    name.

    >>> sorted(["tableS10", "tableS2", "figS2", "figC1"], key=in_numerical_order)
    ['figC1', 'figS2', 'tableS2', 'tableS10']
    """
    parts = re.fullmatch(r"(?:fig|table)(\D*)(\d*)(.*)", name)
    assert parts, name
    return parts[1], int(parts[2] or 0), parts[3] + " " + name


def stars(p: float, resamples: int | None = None) -> str:
    """Give a p-value's stars, but no more than so many resamples can show.

    >>> stars(0.0005), stars(0, 2000), stars(0, 1000), stars(0, 100), stars(0, 20)
    ('***', '***', '**', '*', 'ns')
    """
    least = 2 / resamples if resamples else 0
    return "*" * sum(p < level and least <= level for level in _STAR_LEVELS) or "ns"


def number(value: float, decimals: int = 4) -> str:
    """Write a number. A missing one is a blank, and never 0."""
    return "" if math.isnan(value) else f"{value:z.{decimals}f}"


def two_decimals(value: float) -> str:
    """Write a number to two decimals, or the word `undefined`."""
    return number(value, 2) or "undefined"


def prior_as_text(prior: float) -> str:
    """Write a prior to two decimals, or to more if it has them."""
    return f"{prior:.2f}" if round(prior, 2) == prior else f"{prior:g}"


def cohort_title(name: str) -> str:
    """Give the name under which this run shows a cohort."""
    return current_look().titles.get(name, name)


def count(value: float) -> str:
    """Write a count, which is whole unless a quota cut a tie."""
    return f"{value:,.1f}".removesuffix(".0")


def median_and_quartiles(values: pd.Series) -> str:
    """Describe some numbers, as in `62.0 (55.0, 70.0)`."""
    if values.empty:
        return ""
    median, first, third = values.quantile([0.5, 0.25, 0.75])
    style = ".1f" if max(abs(first), abs(third)) >= 1 or first == third == 0 else ".3g"
    return f"{median:{style}} ({first:{style}}, {third:{style}})"


def count_and_share(is_level: pd.Series) -> str:
    """Count a level among some rows, as in `12 (30.0%)`."""
    return f"{is_level.sum()} ({is_level.mean():.1%})" if len(is_level) else ""


def percent(share: float) -> str:
    """Write a share that the user chose as a percentage, with all its digits."""
    return f"{100 * share:g}%"


def interval(row: Mapping[str, Any], point: str = "estimate", decimals: int = 4) -> str:
    """Write a row's value, with its interval in brackets if it has one."""
    value, low, high = (
        number(row[key], decimals) for key in (point, "ci_low", "ci_high")
    )
    return f"{value} [{low}, {high}]" if low else value


def marked(row: Mapping[str, Any], point: str = "estimate", decimals: int = 4) -> str:
    """Write a value and its interval, with the marks that `marks_key` explains."""
    if math.isnan(row["p"]):
        return interval(row, point, decimals)
    arrow = {1: "↑", -1: "↓"}.get(np.sign(row["difference"]), "")
    dagger = "†" if row["survives"] and row["resamples"] >= FEWEST_RESAMPLES else ""
    return (
        f"{interval(row, point, decimals)} "
        f"{arrow}{stars(row['p'], row['resamples'])}{dagger}"
    )


def method_labels(added: Mapping[str, str]) -> dict[str, Markup | str]:
    """Give the label of each of the paper's methods, and of the added ones."""
    return {**METHODS, **added}
