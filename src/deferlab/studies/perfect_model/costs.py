"""What each method's errors cost on the grid, beside the least that any model and method could."""

from collections.abc import Mapping

import pandas as pd

from deferlab.data.grid import Condition
from deferlab.predictions import Predictions
from deferlab.selective.curves import ratio
from deferlab.selective.decisions import Policy
from deferlab.selective.methods import COMPARED, HEADLINE_RATE, METHODS
from deferlab.studies.imbalance.summaries import KEYS
from deferlab.studies.perfect_model.analysis import population_curves

# With true probabilities, it reviews the patients whose expected cost is highest.
OPTIMAL = "h_tau"


def costs(pooled: Mapping[Condition, Predictions]) -> pd.DataFrame:
    """At the headline rate: the ensemble's cost, the perfect model's, and the optimum."""
    rows = [
        (n, prior, d, method, *shares_and_cost(predictions, method))
        for (n, prior, d, _), predictions in pooled.items()
        for method in COMPARED
    ]
    table = pd.DataFrame(rows, columns=[*KEYS, "method", "missed", "false_alarm", "cost"])
    cells = table["prior"].unique(), table["d"].unique()
    perfect = population_curves(*cells, [HEADLINE_RATE]).set_index(["method", "prior", "d"])["cost"]
    table = table.join(perfect.rename("perfect_cost"), on=["method", "prior", "d"])
    table = table.join(perfect[OPTIMAL].rename("optimum"), on=["prior", "d"])
    return table.assign(perfect_ratio=ratio(table["perfect_cost"], table["optimum"]))


def shares_and_cost(predictions: Predictions, method: str) -> tuple[float, float, float]:
    """The missed share, the false-alarm share and the cost, at the headline rate."""
    policy = Policy.by_method(METHODS[method], predictions, [HEADLINE_RATE] * 2)
    found = policy.counts(predictions.y).measures(predictions.tau)
    return float(found["missed_share"]), float(found["false_alarm_share"]), float(found["cost"])
