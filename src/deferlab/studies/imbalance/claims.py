"""The paper's claims beside our values.

Tolerances come from the size of the test sets, not from our results: where a prior of 0.10 leaves
about ten kept positives, one patient moves a sensitivity by 0.10, and a slope over half the rates
by twice that. Specificity rests on hundreds of patients.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from deferlab.selective.bootstrap import p_as_text
from deferlab.selective.methods import PROPOSED
from deferlab.studies.imbalance.summaries import KEYS, phase_diagram

SENSITIVITY, SLOPE, SPECIFICITY, MEAN_ERROR = 0.10, 0.20, 0.05, 0.05
PAPER_PRIORS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]
PAPER_D = [0.5, 1.0, 2.0, 3.0]
# Each open cohort, and the paper's cohort whose prior it shares.
STAND_INS = {"TRACE": "MS", "GBSG2": "PD", "cost": "AD"}
_STAND_IN_NAMES = {
    "TRACE": "TRACE (heart attack)",
    "GBSG2": "GBSG2 (breast cancer)",
    "cost": "COST (stroke)",
}
_PRIVATE = {
    "MS": "multiple sclerosis (MS)",
    "PD": "Parkinson's disease (PD)",
    "AD": "Alzheimer's disease (AD)",
}
# The 21 comparisons that the paper's Table 2 stars: who has more or less risk than h_tau_ccr.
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
# The kinds of row. Only a rerun has the authors' data, and so can contradict their numbers.
RERUN, STARRED, TRIAL, OURS = "rerun", "starred trial", "trial", "ours"
KINDS = {
    RERUN: "Reruns of the authors' synthetic data",
    STARRED: "Table 2's starred comparisons, on other cohorts",
    TRIAL: "Other claims about its cohorts, on other cohorts",
    OURS: "Our own questions",
}
# The claims that depend on a key of the evaluation. Every claim depends on those of the training.
_DEPENDENTS = {
    "headline_rate": "Mean absolute|at 30%, |Gain",
    "rates": r"Slope|\(for \w+\):|starred",
    "resamples": "class risk than",
    "bootstrap_seed": "class risk than",
    "asymmetry_bins": "Asymmetry",
}
NOT_PRINTED = "not in the paper"
VERDICTS = HOLDS, UNCLEAR, FAILS, NOT_RUN = "holds", "unclear", "does not hold", "not run"
# One of some hundred positives moves their area by more than this.
NEAR_TIE = 0.001


class Claim(NamedTuple):
    """`agrees` is None if `ours` settles nothing, or is blank because the run lacks it."""

    claim: str
    paper: str
    ours: str = ""
    agrees: bool | None = None
    tolerance: str = ""
    kind: str = RERUN
    # Why it was not judged, if the run changed a setting that it depends on.
    reason: str = ""


def claims(
    printed: pd.DataFrame,
    summary: pd.DataFrame,
    asymmetry: pd.DataFrame,
    areas: pd.DataFrame,
    curves: pd.DataFrame,
    own_generator: bool = False,
    changed: Collection[str] = (),
) -> pd.DataFrame:
    """`printed` is the paper's Figs 3 and C1; `areas` and `curves` are the open cohorts'.

    `changed` has the config keys whose values are neither the paper's nor the preset's.
    """
    rows = list(_grid_claims(summary, printed))
    if own_generator:
        # Other data than the paper's cannot test what it says of its grid.
        rows = [row._replace(ours="", agrees=None) for row in rows]
        asymmetry = asymmetry[asymmetry["dataset"].isin(STAND_INS)]
    rows += _asymmetry_claims(asymmetry)
    rows += _cohort_claims(areas, curves) if len(areas) else []
    table = pd.DataFrame([_unless_changed(row, changed) for row in rows])
    unsettled = np.where(table["ours"] == "", NOT_RUN, UNCLEAR)
    settled = table["agrees"].map({True: HOLDS, False: FAILS})
    return table.assign(verdict=np.where(settled.isna(), unsettled, settled))


def stand_ins_note(cohorts: Sequence[str]) -> str:
    """Say which of the paper's cohorts each of these open ones stands in for.

    >>> stand_ins_note([])
    ''
    """
    pairs = [
        f"{_STAND_IN_NAMES[name]} stands in for {_PRIVATE[STAND_INS[name]]}" for name in cohorts
    ]
    if not pairs:
        return ""
    return (
        "The paper's cohorts are private, so open cohorts of other diseases, with a similar "
        f"prevalence, take their place: {'; '.join(pairs)}."
    )


def _unless_changed(row: Claim, changed: Collection[str]) -> Claim:
    keys = [key for key in changed if re.search(_DEPENDENTS.get(key, ""), row.claim)]
    if not keys:
        return row
    return row._replace(ours="", agrees=None, reason=f"the run changed {', '.join(keys)}")


def _near(claim: str, paper: float, ours: float | None, tolerance: float) -> Claim:
    """`ours` is None if the run lacks the condition. An undefined value does not agree."""
    if ours is None:
        return Claim(claim, f"{paper:.2f}", tolerance=f"{tolerance:.2f}")
    shown = "undefined" if np.isnan(ours) else f"{ours:z.3f}"
    agrees = bool(abs(ours - paper) <= tolerance)
    return Claim(claim, f"{paper:.2f}", shown, agrees, f"{tolerance:.2f}")


def _mean_at(values: pd.Series, *cells: tuple[object, ...]) -> float | None:
    """None unless every one of these cells ran."""
    ran = all(cell in values.index for cell in cells)
    return float(values.loc[list(cells)].mean()) if ran else None


def _all_near(
    claim: str, paper: Sequence[float], ours: Sequence[float | None], tolerance: float
) -> Claim:
    """One claim of several values, which holds only if each does."""
    each = [_near(claim, *pair, tolerance) for pair in zip(paper, ours, strict=True)]
    joined = Claim(claim, ", ".join(one.paper for one in each), tolerance=each[0].tolerance)
    if any(one.agrees is None for one in each):
        return joined
    agrees = all(one.agrees for one in each)
    return joined._replace(ours=", ".join(one.ours for one in each), agrees=agrees)


def _grid_claims(summary: pd.DataFrame, printed: pd.DataFrame) -> Iterator[Claim]:
    phase = phase_diagram(summary).set_index(KEYS)
    cells = printed.set_index(KEYS)
    errors = (phase[cells.columns] - cells).abs().loc[phase.index.intersection(cells.index)].stack()
    name = (
        f"Mean absolute error against Figs 3 and C1 ({errors.count()} of their {cells.size} cells; "
        f"{errors.isna().sum()} undefined here)"
    )
    yield _near(name, 0, errors.mean(), MEAN_ERROR) if len(errors) else Claim(name, "0.00")

    sensitivity, gain = phase["sensitivity_h_total"], phase["gain_h_tau_ccr"]
    for name, paper, values, cell in (
        ("h_total sensitivity at 30%, prior 0.10, d 1", 0.11, sensitivity, (1000, 0.1, 1)),
        ("h_total sensitivity at 30%, prior 0.05, d 2", 0, sensitivity, (1000, 0.05, 2)),
        ("Gain of h_tau_ccr, prior 0.10, d 2", 0.99, gain, (1000, 0.1, 2)),
    ):
        yield _near(name, paper, _mean_at(values, cell), SENSITIVITY)
    balanced = [(1000, 0.5, d) for d in PAPER_D]
    largest = None if _mean_at(gain, *balanced) is None else gain.loc[balanced].abs().max()
    for wording, tolerance, kind in (("exactly", 0, RERUN), ("nearly", SPECIFICITY, OURS)):
        name = f"Gain at prior 0.50 is {wording} zero (largest over d)"
        yield _near(name, 0, largest, tolerance)._replace(kind=kind)

    by_method = summary.set_index([*KEYS, "method"])

    def over_d(measure: str, method: str, prior: float) -> float | None:
        return _mean_at(by_method[measure], *((1000, prior, d, method) for d in PAPER_D))

    printed_slopes = ("h_total", 0.1, -2.09), ("h_total", 0.5, 0.13), ("h_tau", 0.1, -0.26)
    for method, prior, paper in printed_slopes:
        name = f"Slope of {method}, mean over d, prior {prior:.2f}"
        yield _near(name, paper, over_d("slope", method, prior), SLOPE)
    name = "h_total specificity at 30%, mean over d, prior 0.10"
    yield _near(name, 0.94, over_d("specificity", "h_total", 0.1), SPECIFICITY)

    # The claim is already a range, so it gets half the tolerance.
    claim = Claim("Slope of h_tau_ccr at every prior", "0.13 to 0.24", tolerance=f"{SLOPE / 2:.2f}")
    by_prior = {prior: over_d("slope", PROPOSED, prior) for prior in PAPER_PRIORS}
    if None in by_prior.values():
        yield claim
    else:
        slopes = pd.Series(by_prior)
        ours = f"{slopes.min():.3f} to {slopes.max():.3f}"
        if outside := [f"{p:.2f}" for p in slopes.index[~slopes.round(2).between(0.13, 0.24)]]:
            ours += f"; outside at prior {', '.join(outside)}"
        agrees = bool(slopes.between(0.13 - SLOPE / 2, 0.24 + SLOPE / 2).all())
        yield claim._replace(ours=ours, agrees=agrees)


def _asymmetry_claims(asymmetry: pd.DataFrame) -> Iterator[Claim]:
    tests = asymmetry[asymmetry["measure"] == "variance"].groupby("dataset")[["p", "gap"]].first()
    expected = {
        f"n{n}_p{prior}_d1.0": (f"N {n}, prior {prior}, d 1", prior != "0.50")
        for n in (1000, 300)
        for prior in ("0.15", "0.30", "0.50")
    } | {name: (_place(name), theirs != "AD") for name, theirs in STAND_INS.items()}
    for dataset, (place, significant) in expected.items():
        paper = "p < 0.01, positives higher" if significant else "p ≥ 0.05"
        kind = TRIAL if dataset in STAND_INS else RERUN
        claim = Claim(f"Asymmetry of variance, {place}", paper, tolerance="none", kind=kind)
        if dataset in tests.index:
            p, gap = tests.loc[dataset]
            agrees = p < 0.01 and gap > 1 if significant else p >= 0.05
            claim = claim._replace(ours=f"p = {p:.3f}, ratio {gap:.2f}", agrees=bool(agrees))
        yield claim


def _cohort_claims(areas: pd.DataFrame, curves: pd.DataFrame) -> Iterator[Claim]:
    """The paper's conclusions from its Tables 2 and D3 and Fig. 6, on the stand-ins that ran."""
    signs = []
    for name, cohort in areas[areas["dataset"].isin(STAND_INS)].groupby("dataset", sort=False):
        table = cohort.set_index(["support", "metric", "method"]).sort_index()
        for side, method, direction in _starred(STAND_INS[name]):
            row = table.loc["sweep", f"ccaugrc_{side}", method]
            signs.append(np.sign(row["difference"]) == {"more": 1, "less": -1}[direction])
            claim = f"{_place(name)}: {method} has {direction} {side}-class risk than h_tau_ccr"
            ours = f"{row['difference']:+.4f}, p {p_as_text(row['p'], row['resamples'])}"
            agrees = bool(signs[-1]) if row["survives"] else None
            yield Claim(claim, f"{direction}, significant", ours, agrees, "Holm at 0.05", STARRED)
        yield from _area_claims(name, table["estimate"])
    if signs:
        claim = "Significant or not, Table 2's starred comparisons have the paper's sign"
        yield Claim(claim, NOT_PRINTED, f"{sum(signs)} of {len(signs)}", all(signs), "none", OURS)
    for name, own in curves.query("dataset in ('TRACE', 'GBSG2')").groupby("dataset", sort=False):
        yield from _directions(name, own.set_index(["method", "rate"]))
    if len(trace := curves[curves["dataset"] == "TRACE"]):
        yield from (claim._replace(kind=TRIAL) for claim in _curve_claims(trace))


def _starred(cohort: str) -> Iterator[tuple[str, str, str]]:
    for (side, direction), methods in TABLE_2[cohort].items():
        yield from ((side, method, direction) for method in methods)


def _area_claims(name: str, estimate: pd.Series) -> Iterator[Claim]:
    place, overall = _place(name), estimate["sweep", "augrc"]
    positive = estimate["sweep", "ccaugrc_positive"]
    disparity = (positive - estimate["sweep", "ccaugrc_negative"]).abs()
    rank = int(disparity.rank(method="min")[PROPOSED])
    claim = f"{place}: h_tau_ccr has the least class disparity"
    paper, ours = "least (second in its Table 2)", f"rank {rank} of {len(disparity)}"
    # The paper claims this only under severe imbalance.
    if STAND_INS[name] == "MS":
        yield Claim(claim, paper, f"{ours}, at {disparity[PROPOSED]:.4f}", rank == 1, "none", TRIAL)

    if STAND_INS[name] == "AD":
        claim = f"{place}: the informed methods' global AUGRC converge (range)"
        spread = np.ptp(overall.drop("random_ccr").to_numpy())
        yield _near(claim, 0, spread, 0.01)._replace(kind=TRIAL)
        return
    claim = f"{place}: global AUGRC hides the harm, and favours h_total over h_tau_ccr"
    ours = f"{overall['h_total']:.4f} against {overall[PROPOSED]:.4f}"
    yield Claim(claim, "lower", ours, bool(overall["h_total"] < overall[PROPOSED]), "none", TRIAL)
    for support, paper, kind in (("common", "same", TRIAL), ("full", NOT_PRINTED, OURS)):
        other = estimate[support, "ccaugrc_positive"]
        moved = other[other.rank() != positive.rank()]
        pairs = ((a, b) for a in moved.index for b in moved.index if positive[a] <= positive[b])
        gaps = (min(other[a] - other[b], positive[b] - positive[a]) for a, b in pairs)
        gap = max(gaps, default=0)
        claim = f"{place}: the order by positive-class risk is the same on the {support} support"
        ours = f"{len(moved)} methods move, on a gap of {gap:.4f}" if len(moved) else "same"
        agrees = None if len(moved) and gap < NEAR_TIE else moved.empty
        yield Claim(claim, paper, ours, agrees, f"unclear below {NEAR_TIE}", kind)


def _directions(name: str, curves: pd.DataFrame) -> Iterator[Claim]:
    """Which of two values is higher, in Figs 6 and D7, under imbalance."""
    auprc = [_mean_at(curves["auprc"], (PROPOSED, rate)) for rate in (0.3, 0)]
    flagged = [_mean_at(curves[f"deferred_{cell}"], ("h_total_ccr", 0.3)) for cell in ("tp", "fp")]
    for words, (higher, lower) in (
        ("AUPRC is higher once h_tau_ccr has deferred 30%", auprc),
        ("h_total_ccr defers a higher share of the TP than of the FP at 30%", flagged),
    ):
        claim = Claim(f"{_place(name)}: {words}", "higher", tolerance="none", kind=TRIAL)
        if higher is None or lower is None:
            yield claim
        else:
            yield claim._replace(ours=f"{higher:.3f} against {lower:.3f}", agrees=higher > lower)


def _curve_claims(trace: pd.DataFrame) -> Iterator[Claim]:
    """What the paper reads from the MS cohort's curves."""
    place, curves = _place("TRACE"), trace.set_index(["method", "rate"]).sort_index()

    def at(method: str, rate: float, column: str) -> float | None:
        return _mean_at(curves[column], (method, rate))

    def lowest(method: str, rate: float, column: str) -> float | None:
        """Up to a rate, which the run must have."""
        so_far = curves[column].groupby("method").cummin().groupby("method").ffill()
        return _mean_at(so_far, (method, rate))

    for method, rate in (("h_total", 0.35), ("h_tau", 0.6)):
        claim = f"{place}: {method}'s lowest sensitivity up to {rate:.0%} deferred"
        yield _near(claim, 0, lowest(method, rate, "sensitivity"), SENSITIVITY)
    claim = f"{place}: margin's specificity with none deferred, and its lowest up to 80%"
    ends = [at("margin", 0, "specificity"), lowest("margin", 0.8, "specificity")]
    yield _all_near(claim, [0.70, 0.20], ends, SPECIFICITY)
    claim = f"{place}: the shares of FN, TN, FP and TP that h_tau_ccr defers at 30%"
    shares = [at(PROPOSED, 0.3, f"deferred_{cell}") for cell in ("fn", "tn", "fp", "tp")]
    yield _all_near(claim, [0.581, 0.279, 0.335, 0.197], shares, SENSITIVITY)


def _place(cohort: str) -> str:
    return f"{cohort} (for {STAND_INS[cohort]})"
