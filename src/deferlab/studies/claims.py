"""The paper's claims beside our values.

Tolerances come from the size of the test sets, not from our results: where a prior of 0.10 leaves
about ten kept positives, one patient moves a sensitivity by 0.10, and a slope over half the rates
by twice that. Specificity rests on hundreds of patients.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.selective.bootstrap import p_as_text
from deferlab.selective.methods import PROPOSED
from deferlab.studies.summaries import KEYS, phase_diagram

SENSITIVITY, SLOPE, SPECIFICITY, MEAN_ERROR = 0.10, 0.20, 0.05, 0.05
PAPER_D = [0.5, 1.0, 2.0, 3.0]
# Each open cohort, and the paper's cohort whose prior it shares.
STAND_INS = {"TRACE": "MS", "GBSG2": "PD", "cost": "AD"}


class Claim(NamedTuple):
    """`agrees` is None where the run lacks what the claim is about."""

    claim: str
    paper: str
    ours: str = ""
    agrees: bool | None = None
    tolerance: str = ""


def claims(
    printed: pd.DataFrame,
    summary: pd.DataFrame,
    asymmetry: pd.DataFrame,
    areas: pd.DataFrame,
    curves: pd.DataFrame,
    own_generator: bool = False,
) -> pd.DataFrame:
    """`printed` is the paper's Figs 3 and C1; `areas` and `curves` are the open cohorts'."""
    rows = list(_grid_claims(summary, printed))
    if own_generator:
        # Other data than the paper's cannot test what it says of its grid.
        rows = [row._replace(ours="", agrees=None) for row in rows]
        asymmetry = asymmetry[asymmetry["dataset"].isin(STAND_INS)]
    rows += _asymmetry_claims(asymmetry)
    return pd.DataFrame([*rows, *_cohort_claims(areas, curves)] if len(areas) else rows)


def _near(claim: str, paper: float, ours: Callable[[], float], tolerance: float) -> Claim:
    """`ours` raises KeyError if the run lacks the condition. An undefined value does not agree."""
    try:
        value = ours()
    except KeyError:
        return Claim(claim, f"{paper:.2f}", tolerance=f"{tolerance:.2f}")
    shown = "undefined" if np.isnan(value) else f"{value:z.3f}"
    return Claim(
        claim, f"{paper:.2f}", shown, bool(abs(value - paper) <= tolerance), f"{tolerance:.2f}"
    )


def _grid_claims(summary: pd.DataFrame, printed: pd.DataFrame) -> Iterator[Claim]:
    phase = phase_diagram(summary).set_index(KEYS)
    cells = printed.set_index(KEYS)
    errors = (phase[cells.columns] - cells).abs().loc[phase.index.intersection(cells.index)].stack()
    name = (
        f"Mean absolute error against Figs 3 and C1 ({errors.count()} of their {cells.size} cells; "
        f"{errors.isna().sum()} undefined here)"
    )
    yield _near(name, 0, errors.mean, MEAN_ERROR) if len(errors) else Claim(name, "0.00")

    sensitivity, gain = phase["sensitivity_h_total"], phase["gain_h_tau_ccr"]
    name = "h_total sensitivity at 30%"
    yield _near(f"{name}, prior 0.10, d 1", 0.11, lambda: sensitivity[1000, 0.1, 1], SENSITIVITY)
    yield _near(f"{name}, prior 0.05, d 2", 0, lambda: sensitivity[1000, 0.05, 2], SENSITIVITY)
    yield _near("Gain of h_tau_ccr, prior 0.10, d 2", 0.99, lambda: gain[1000, 0.1, 2], SENSITIVITY)
    for wording, tolerance in (("exactly", 0), ("nearly", SPECIFICITY)):
        yield _near(
            f"Gain at prior 0.50 is {wording} zero (largest over d)",
            0,
            lambda: max(abs(gain[1000, 0.5, d]) for d in PAPER_D),
            tolerance,
        )

    by_method = summary.set_index([*KEYS, "method"])

    def over_d(measure: str, method: str, prior: float) -> Callable[[], float]:
        return lambda: by_method.loc[[(1000, prior, d, method) for d in PAPER_D], measure].mean()

    for method, prior, paper in (
        ("h_total", 0.1, -2.09),
        ("h_total", 0.5, 0.13),
        ("h_tau", 0.1, -0.26),
    ):
        name = f"Slope of {method}, mean over d, prior {prior:.2f}"
        yield _near(name, paper, over_d("slope", method, prior), SLOPE)
    name = "h_total specificity at 30%, mean over d, prior 0.10"
    yield _near(name, 0.94, over_d("specificity", "h_total", 0.1), SPECIFICITY)

    # The claim is already a range, so it gets half the tolerance.
    claim = Claim("Slope of h_tau_ccr at every prior", "0.13 to 0.24", tolerance=f"{SLOPE / 2:.2f}")
    try:
        slopes = [over_d("slope", PROPOSED, p)() for p in (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)]
    except KeyError:
        yield claim
    else:
        agrees = all(0.13 - SLOPE / 2 <= slope <= 0.24 + SLOPE / 2 for slope in slopes)
        yield claim._replace(ours=f"{min(slopes):.3f} to {max(slopes):.3f}", agrees=agrees)


def _asymmetry_claims(asymmetry: pd.DataFrame) -> Iterator[Claim]:
    tests = asymmetry[asymmetry["measure"] == "variance"].groupby("dataset")[["p", "gap"]].first()
    expected = {
        f"n{n}_p{prior}_d1.0": (f"N {n}, prior {prior}, d 1", prior != "0.50")
        for n in (1000, 300)
        for prior in ("0.15", "0.30", "0.50")
    } | {name: (f"{name} (for {theirs})", theirs != "AD") for name, theirs in STAND_INS.items()}
    for dataset, (place, significant) in expected.items():
        paper = "p < 0.01, positives higher" if significant else "p ≥ 0.05"
        claim = Claim(f"Asymmetry of variance, {place}", paper, tolerance="none")
        if dataset in tests.index:
            p, gap = tests.loc[dataset]
            agrees = p < 0.01 and gap > 1 if significant else p >= 0.05
            claim = claim._replace(ours=f"p = {p:.3f}, ratio {gap:.2f}", agrees=bool(agrees))
        yield claim


def _cohort_claims(areas: pd.DataFrame, curves: pd.DataFrame) -> Iterator[Claim]:
    """The paper's conclusions from its Tables 2 and D3 and Fig. 6, on the stand-ins that ran."""
    worse = {
        "TRACE": [
            *((method, "positive") for method in ("h_total", "h_tau", "random_ccr", "h_total_ccr")),
            ("margin", "negative"),
        ],
        "GBSG2": [("h_total", "positive"), ("random_ccr", "positive")],
        "cost": [("random_ccr", "positive"), ("random_ccr", "negative")],
    }
    for name, cohort in areas[areas["dataset"].isin(STAND_INS)].groupby("dataset", sort=False):
        place = f"{name} (for {STAND_INS[name]})"
        table = cohort.set_index(["support", "metric", "method"]).sort_index()
        for method, side in worse[name]:
            row = table.loc["sweep", f"ccaugrc_{side}", method]
            ours = f"{row['difference']:+.4f}, p {p_as_text(row['p'], row['resamples'])}"
            agrees = bool(row["difference"] > 0 and row["survives"])
            claim = f"{place}: {method} has more {side}-class risk than h_tau_ccr"
            yield Claim(claim, "higher, significant", ours, agrees, "Holm at 0.05")

        estimate = table["estimate"]
        overall = estimate["sweep", "augrc"]
        if name == "cost":
            claim = f"{place}: the informed methods' global AUGRC converge (range)"
            yield _near(claim, 0, partial(np.ptp, overall.drop("random_ccr").to_numpy()), 0.01)
            continue
        claim = f"{place}: global AUGRC hides the harm, and favours h_total over h_tau_ccr"
        ours = f"{overall['h_total']:.4f} against {overall[PROPOSED]:.4f}"
        yield Claim(claim, "lower", ours, bool(overall["h_total"] < overall[PROPOSED]), "none")
        swept = estimate["sweep", "ccaugrc_positive"].rank()
        for support in ("common", "full"):
            moved = int((estimate[support, "ccaugrc_positive"].rank() != swept).sum())
            claim = (
                f"{place}: the order by positive-class risk is the same on the {support} support"
            )
            paper = "same" if support == "common" else "not in the paper"
            yield Claim(
                claim, paper, f"{moved} methods move" if moved else "same", not moved, "none"
            )

    early = curves.query("dataset == 'TRACE' and method == 'h_total' and rate <= 0.6")
    if len(early):
        claim = "TRACE (for MS): h_total's lowest sensitivity up to 60% deferred"
        yield _near(claim, 0, early["sensitivity"].min, SENSITIVITY)
