"""What the paper claims of its synthetic grid, and of the asymmetry of variance."""

from collections.abc import Iterator

import pandas as pd

from deferlab.report.wording import METHODS
from deferlab.selective.methods import PROPOSED
from deferlab.studies.imbalance.claim import (
    MEAN_ERROR,
    OURS,
    RERUN,
    SENSITIVITY,
    SLOPE,
    SPECIFICITY,
    STAND_INS,
    TRIAL,
    Claim,
    mean_at,
    near,
    place,
)
from deferlab.studies.imbalance.summaries import KEYS, phase_diagram

PAPER_PRIORS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]


PAPER_D = [0.5, 1.0, 2.0, 3.0]


def phase_claims(summary: pd.DataFrame, printed: pd.DataFrame) -> Iterator[Claim]:
    """Yield the claims of Figs 3 and C1."""
    phase = phase_diagram(summary).set_index(KEYS)
    cells = printed.set_index(KEYS)
    errors = (
        (phase[cells.columns] - cells)
        .abs()
        .loc[phase.index.intersection(cells.index)]
        .stack()
    )
    name = (
        f"Mean absolute error against Figs 3 and C1 ({errors.count()} of their "
        f"{cells.size} cells; {errors.isna().sum()} undefined here)"
    )
    yield (
        near(name, 0, ours=errors.mean(), tolerance=MEAN_ERROR)
        if len(errors)
        else Claim(name, "0.00")
    )

    sensitivity = phase["sensitivity_h_total"]
    gain = phase["gain_h_tau_ccr"]
    for name, paper, values, cell in (
        (
            "Entropy's sensitivity at 30%, prevalence 0.10, d 1",
            0.11,
            sensitivity,
            (1000, 0.1, 1),
        ),
        (
            "Entropy's sensitivity at 30%, prevalence 0.05, d 2",
            0,
            sensitivity,
            (1000, 0.05, 2),
        ),
        ("Gain of H_tau + CCR, prevalence 0.10, d 2", 0.99, gain, (1000, 0.1, 2)),
    ):
        yield near(name, paper, ours=mean_at(values, cell), tolerance=SENSITIVITY)
    balanced = [(1000, 0.5, d) for d in PAPER_D]
    largest = (
        None if mean_at(gain, *balanced) is None else gain.loc[balanced].abs().max()
    )
    for wording, tolerance, kind in (
        ("exactly", 0, RERUN),
        ("nearly", SPECIFICITY, OURS),
    ):
        name = f"Gain at prevalence 0.50 is {wording} zero (largest over d)"
        yield near(name, 0, ours=largest, tolerance=tolerance)._replace(kind=kind)


def scaling_claims(summary: pd.DataFrame) -> Iterator[Claim]:
    """Yield the claims of Fig. 4, which are means over d."""
    by_method = summary.set_index([*KEYS, "method"])

    def over_d(measure: str, method: str, prior: float) -> float | None:
        return mean_at(by_method[measure], *((1000, prior, d, method) for d in PAPER_D))

    printed_slopes = (
        ("h_total", 0.1, -2.09),
        ("h_total", 0.5, 0.13),
        ("h_tau", 0.1, -0.26),
    )
    for method, prior, paper in printed_slopes:
        name = f"Slope of {METHODS[method].text}, mean over d, prevalence {prior:.2f}"
        yield near(
            name, paper, ours=over_d("slope", method, prior), tolerance=SLOPE
        )._replace(keys=("rates",))
    name = "Entropy's specificity at 30%, mean over d, prevalence 0.10"
    specificity = over_d("specificity", "h_total", 0.1)
    yield near(name, 0.94, ours=specificity, tolerance=SPECIFICITY)._replace(
        keys=("headline_rate",)
    )

    # The claim is already a range, so it gets half the tolerance.
    claim = Claim(
        "Slope of H_tau + CCR at every prevalence",
        "0.13 to 0.24",
        tolerance=f"{SLOPE / 2:.2f}",
        keys=("rates",),
    )
    by_prior = {prior: over_d("slope", PROPOSED, prior) for prior in PAPER_PRIORS}
    if None in by_prior.values():
        yield claim
    else:
        slopes = pd.Series(by_prior)
        ours = f"{slopes.min():.3f} to {slopes.max():.3f}"
        if outside := [
            f"{p:.2f}" for p in slopes.index[~slopes.round(2).between(0.13, 0.24)]
        ]:
            ours += f"; outside at prevalence {', '.join(outside)}"
        agrees = bool(slopes.between(0.13 - SLOPE / 2, 0.24 + SLOPE / 2).all())
        yield claim._replace(ours=ours, agrees=agrees)


def asymmetry_claims(asymmetry: pd.DataFrame) -> Iterator[Claim]:
    """Yield the claims that the variance is higher among the predicted positives."""
    tests = (
        asymmetry[asymmetry["measure"] == "variance"]
        .groupby("dataset")[["p", "gap"]]
        .first()
    )
    expected = {
        f"n{n}_p{prior}_d1.0": (f"N {n}, prevalence {prior}, d 1", prior != "0.50")
        for n in (1000, 300)
        for prior in ("0.15", "0.30", "0.50")
    } | {name: (place(name), theirs != "AD") for name, theirs in STAND_INS.items()}
    for dataset, (where, significant) in expected.items():
        paper = "p < 0.01, positives higher" if significant else "p ≥ 0.05"
        kind = TRIAL if dataset in STAND_INS else RERUN
        claim = Claim(
            f"Asymmetry of variance, {where}", paper, tolerance="none", kind=kind
        )
        if dataset in tests.index:
            p, gap = tests.loc[dataset]
            agrees = p < 0.01 and gap > 1 if significant else p >= 0.05
            claim = claim._replace(
                ours=f"p = {p:.3f}, ratio {gap:.2f}", agrees=bool(agrees)
            )
        yield claim
