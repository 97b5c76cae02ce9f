"""What the paper claims of its private cohorts, tried on the open ones."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from deferlab.report.wording import METHODS
from deferlab.selective.bootstrap import p_as_text
from deferlab.selective.methods import PROPOSED
from deferlab.studies.imbalance.claim import (
    NOT_PRINTED,
    OURS,
    SENSITIVITY,
    SPECIFICITY,
    STAND_INS,
    STARRED,
    TRIAL,
    Claim,
    all_near,
    mean_at,
    near,
    place,
)

# The 21 comparisons that the paper's Table 2 stars: who has more or less risk than
# h_tau_ccr.
TABLE_2 = {
    "MS": {
        ("positive", "more"): ["h_total", "h_tau", "random_ccr", "h_total_ccr"],
        ("positive", "less"): ["margin"],
        ("negative", "more"): ["margin", "random_ccr", "h_total_ccr"],
        ("negative", "less"): ["h_total", "h_tau"],
    },
    "PD": {
        ("positive", "more"): ["h_total", "h_tau", "random_ccr"],
        ("positive", "less"): ["margin"],
        ("negative", "more"): ["random_ccr"],
        ("negative", "less"): ["h_total", "h_tau"],
    },
    "AD": {
        ("positive", "more"): ["random_ccr"],
        ("positive", "less"): ["h_total"],
        ("negative", "more"): ["h_total", "random_ccr"],
    },
}


# One of some hundred positives moves their area by more than this.
NEAR_TIE = 0.001


def cohort_claims(areas: pd.DataFrame, curves: pd.DataFrame) -> Iterator[Claim]:
    """Yield the claims of Tables 2 and D3 and of Fig. 6, on the stand-ins that ran."""
    signs = []
    for name, cohort in areas[areas["dataset"].isin(STAND_INS)].groupby(
        "dataset", sort=False
    ):
        table = cohort.set_index(["support", "metric", "method"]).sort_index()
        for side, method, direction in _starred(STAND_INS[name]):
            row = table.loc["sweep", f"ccaugrc_{side}", method]
            signs.append(
                np.sign(row["difference"]) == {"more": 1, "less": -1}[direction]
            )
            claim = (
                f"{place(name)}: {METHODS[method].text} has {direction} {side}-class "
                "risk than H_tau + CCR"
            )
            ours = (
                f"{row['difference']:+.4f}, p {p_as_text(row['p'], row['resamples'])}"
            )
            agrees = bool(signs[-1]) if row["survives"] else None
            yield Claim(
                claim,
                f"{direction}, significant",
                ours=ours,
                agrees=agrees,
                tolerance="Holm at 0.05",
                kind=STARRED,
                keys=("resamples", "bootstrap_seed"),
            )
        yield from _area_claims(name, table["estimate"])
    if signs:
        claim = (
            "Significant or not, Table 2's starred comparisons have the paper's sign"
        )
        yield Claim(
            claim,
            NOT_PRINTED,
            ours=f"{sum(signs)} of {len(signs)}",
            agrees=all(signs),
            tolerance="none",
            kind=OURS,
        )
    for name, own in curves.query("dataset in ('TRACE', 'GBSG2')").groupby(
        "dataset", sort=False
    ):
        yield from _directions(name, own.set_index(["method", "rate"]))
    if len(trace := curves[curves["dataset"] == "TRACE"]):
        yield from (claim._replace(kind=TRIAL) for claim in _curve_claims(trace))


def _starred(cohort: str) -> Iterator[tuple[str, str, str]]:
    for (side, direction), methods in TABLE_2[cohort].items():
        yield from ((side, method, direction) for method in methods)


def _area_claims(name: str, estimate: pd.Series) -> Iterator[Claim]:
    where = place(name)
    overall = estimate["sweep", "augrc"]
    positive = estimate["sweep", "ccaugrc_positive"]
    disparity = (positive - estimate["sweep", "ccaugrc_negative"]).abs()
    # The paper claims this only under severe imbalance.
    if STAND_INS[name] == "MS":
        rank = int(disparity.rank(method="min")[PROPOSED])
        yield Claim(
            f"{where}: H_tau + CCR has the least class disparity",
            paper="least (second in its Table 2)",
            ours=f"rank {rank} of {len(disparity)}, at {disparity[PROPOSED]:.4f}",
            agrees=rank == 1,
            tolerance="none",
            kind=TRIAL,
        )

    if STAND_INS[name] == "AD":
        claim = f"{where}: the informed methods' global AUGRC converge (range)"
        spread = np.ptp(overall.drop("random_ccr").to_numpy())
        yield near(claim, 0, ours=spread, tolerance=0.01)._replace(kind=TRIAL)
        return
    claim = (
        f"{where}: global AUGRC hides the harm, and favours entropy over H_tau + CCR"
    )
    ours = f"{overall['h_total']:.4f} against {overall[PROPOSED]:.4f}"
    yield Claim(
        claim,
        "lower",
        ours=ours,
        agrees=bool(overall["h_total"] < overall[PROPOSED]),
        tolerance="none",
        kind=TRIAL,
    )
    for support, paper, kind in (
        ("common", "same", TRIAL),
        ("full", NOT_PRINTED, OURS),
    ):
        other = estimate[support, "ccaugrc_positive"]
        moved = other[other.rank() != positive.rank()]
        pairs = (
            (a, b)
            for a in moved.index
            for b in moved.index
            if positive[a] <= positive[b]
        )
        gaps = (min(other[a] - other[b], positive[b] - positive[a]) for a, b in pairs)
        gap = max(gaps, default=0)
        claim = (
            f"{where}: the order by positive-class risk is the same on the {support} "
            "support"
        )
        ours = (
            f"{len(moved)} methods move, on a gap of {gap:.4f}"
            if len(moved)
            else "same"
        )
        agrees = None if len(moved) and gap < NEAR_TIE else moved.empty
        yield Claim(
            claim,
            paper,
            ours=ours,
            agrees=agrees,
            tolerance=f"unclear below {NEAR_TIE}",
            kind=kind,
        )


def _directions(name: str, curves: pd.DataFrame) -> Iterator[Claim]:
    """Which of two values is higher, in Figs 6 and D7, under imbalance."""
    auprc = [mean_at(curves["auprc"], (PROPOSED, rate)) for rate in (0.3, 0)]
    flagged = [
        mean_at(curves[f"deferred_{cell}"], ("h_total_ccr", 0.3))
        for cell in ("tp", "fp")
    ]
    for words, (higher, lower) in (
        ("AUPRC is higher once H_tau + CCR has deferred 30%", auprc),
        (
            "Entropy + CCR defers a higher share of the TP than of the FP at 30%",
            flagged,
        ),
    ):
        claim = Claim(f"{place(name)}: {words}", "higher", tolerance="none", kind=TRIAL)
        if higher is None or lower is None:
            yield claim
        else:
            yield claim._replace(
                ours=f"{higher:.3f} against {lower:.3f}", agrees=higher > lower
            )


def _curve_claims(trace: pd.DataFrame) -> Iterator[Claim]:
    """What the paper reads from the MS cohort's curves."""
    where = place("TRACE")
    curves = trace.set_index(["method", "rate"]).sort_index()

    def at(method: str, rate: float, column: str) -> float | None:
        return mean_at(curves[column], (method, rate))

    def lowest(method: str, rate: float, column: str) -> float | None:
        """Up to a rate, which the run must have."""
        so_far = curves[column].groupby("method").cummin().groupby("method").ffill()
        return mean_at(so_far, (method, rate))

    for method, rate in (("h_total", 0.35), ("h_tau", 0.6)):
        claim = (
            f"{where}: {METHODS[method].text}'s lowest sensitivity up to {rate:.0%} "
            "deferred"
        )
        yield near(
            claim, 0, ours=lowest(method, rate, "sensitivity"), tolerance=SENSITIVITY
        )
    claim = (
        f"{where}: Margin's specificity with none deferred, and its lowest up to 80%"
    )
    ends = [at("margin", 0, "specificity"), lowest("margin", 0.8, "specificity")]
    yield all_near(claim, [0.70, 0.20], ours=ends, tolerance=SPECIFICITY)
    claim = f"{where}: the shares of FN, TN, FP and TP that H_tau + CCR defers at 30%"
    shares = [
        at(PROPOSED, 0.3, f"deferred_{cell}") for cell in ("fn", "tn", "fp", "tp")
    ]
    yield all_near(
        claim, [0.581, 0.279, 0.335, 0.197], ours=shares, tolerance=SENSITIVITY
    )
