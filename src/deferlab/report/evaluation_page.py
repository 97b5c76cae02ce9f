"""The page of `deferlab evaluate`. It holds counts and curves, and no patient's row."""

from collections.abc import Sequence

import pandas as pd

from deferlab.report.figures import cohorts
from deferlab.report.figures.curves import queue_filtering, trajectories
from deferlab.report.page import Section
from deferlab.report.style import rendered
from deferlab.report.tables import areas_table
from deferlab.report.typeset import Part, Typeset
from deferlab.report.wording import METHODS, count, number
from deferlab.selective.methods import HEADLINE_RATE, PROPOSED


def finding(curves: pd.DataFrame) -> list[str]:
    """What deferring 30% does to the positives, in words and counts."""
    everyone, at_rate = curves.iloc[0], _at_headline_rate(curves)
    positives, negatives = everyone["tp"] + everyone["fn"], everyone["tn"] + everyone["fp"]
    minority = "positive" if positives <= negatives else "negative"
    share = 1 - at_rate[f"coverage_{minority}"]
    by_entropy, by_ccr = share["h_total"], share[PROPOSED]
    if by_entropy > 1 / 2:
        verdict = "shuts out most of"
    else:
        verdict = "leans on" if by_entropy > 4 / 3 * HEADLINE_RATE else "does not single out"

    def fate_of_positives(method: str) -> str:
        found, missed = at_rate.loc[method, ["tp", "fn"]]
        return (
            f"It keeps {count(found + missed)} of the {count(positives)} positives, "
            f"and misses {count(missed)} of those."
        )

    return [
        f"Deferring by entropy {verdict} your minority class: to defer 30% of all patients, it "
        f"defers {by_entropy:.0%} of the {minority}s. {fate_of_positives('h_total')}",
        f"Class-conditioned rejection (H_tau + CCR) defers {by_ccr:.0%} of the {minority}s. "
        + fate_of_positives(PROPOSED),
        f"With no deferral, the model misses {count(everyone['fn'])} positives.",
    ]


def sections(
    curves: pd.DataFrame,
    areas: pd.DataFrame,
    bins: pd.DataFrame,
    tau: float,
    cautions: Sequence[str],
    notes: Sequence[str],
) -> list[Section]:
    named = {"title": "Your model", "tau": tau}
    figures = {
        "Performance among the patients who are kept": (
            "A line ends where its method has deferred a whole class.",
            trajectories(curves.assign(**named)),
        ),
        "Who is deferred": (
            "A good rule defers errors (solid) sooner than correct cases (dotted), in both queues.",
            queue_filtering(curves.assign(**named)),
        ),
        "Calibration": (
            "Each point is a group of at least ten patients with similar predictions.",
            cohorts.calibration(bins, tau),
        ),
    }
    return [
        Section("The finding", finding(curves), _counts(curves).html(), warnings=cautions),
        *(
            Section(title, [text]).with_image(rendered(figure))
            for title, (text, figure) in figures.items()
        ),
        Section("Risk areas", table=areas_table(areas.assign(**named))[1].html()),
        Section("The data", notes),
    ]


def _at_headline_rate(curves: pd.DataFrame) -> pd.DataFrame:
    return curves[curves["rate"] == HEADLINE_RATE].set_index("method")


def _counts(curves: pd.DataFrame) -> Typeset:
    positives = curves["tp"].iloc[0] + curves["fn"].iloc[0]
    header = ["At 30% deferral", "Positives deferred", "Positives kept", "Found", "Missed"]
    rows = [
        [
            METHODS[row.Index],
            *map(count, (positives - row.tp - row.fn, row.tp + row.fn, row.tp, row.fn, row.fp)),
            *(number(value, 2) for value in (row.sensitivity, row.specificity)),
        ]
        for row in _at_headline_rate(curves).itertuples()
    ]
    note = (
        "Found, missed and false alarms are among the kept. A count is fractional where patients "
        "tie. CCR defers the same share of the predicted negatives and the predicted positives."
    )
    return Typeset("", [Part([*header, "False alarms", "Sensitivity", "Specificity"], rows)], note)
