"""Names that the figures and the tables of the studies beyond the first paper share."""

from deferlab.report.wording import METHODS

CONTROLS = {
    "variance": "Variance of p",
    "c_sum": "Sum of C",
    "placebo": "Placebo",
    "logit": "Variance of log-odds",
}
POLICIES = {
    "h_tau_ccr": METHODS["h_tau_ccr"],
    "h_tau": METHODS["h_tau"],
    "mondrian": "Mondrian conformal",
    "cutoffs": "Guaranteed cut-offs",
}
BUDGETS = {"rate": "30% reviewed", "cutoffs": "As many as the cut-offs review"}


def prior_as_text(prior: float) -> str:
    return f"{prior:.2f}" if round(prior, 2) == prior else f"{prior:g}"
