"""Everything that labels add to the scores: policies, rejection by class, error
signatures.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from deferlab.checks import Floats, Integers
from deferlab.errors import InputError
from deferlab.perclass.policies import NO_DEFERRAL, compare_policies
from deferlab.perclass.scores import RELIABLE_RHO, advise
from deferlab.predictions import Predictions
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.comparison import risk_table
from deferlab.selective.methods import METHODS, RATES, Method
from deferlab.selective.ranking import without_noise
from deferlab.selective.scores import prior_entropy
from deferlab.storage import PathLike, write_csv

MAX_CLASSES = 200

PREDICTED_CLASS = {
    "argmax": "the most probable one",
    "prior": "the one whose probability is largest relative to its prevalence",
}


@dataclass(frozen=True)
class Study:
    """The tables that labels add to the scores.

    Those with a column `rule` hold both decision rules. Classes appear as their
    numbers.
    """

    classes: pd.DataFrame
    policies: pd.DataFrame
    policy_curves: pd.DataFrame
    areas: pd.DataFrame
    signatures: pd.DataFrame
    cbec_pairs: pd.DataFrame
    profiles: pd.DataFrame
    # The rows that `policies` would have for deferring no one, and for miss risk.
    no_deferral: pd.DataFrame
    miss_risk: pd.DataFrame
    false_alarms: pd.DataFrame

    @property
    def every_policy(self) -> pd.DataFrame:
        """Every metric of the policies and of the two baselines, in one table."""
        others = pd.concat([self.miss_risk, self.false_alarms]).sort_values(
            "rule", kind="stable"
        )
        return pd.concat([self.no_deferral, self.policies, others])

    def worse_than_no_deferral(self, policy: str) -> list[str]:
        """Warn of each way to predict the class under which the policy does harm."""
        if self.policies.empty:
            return []
        areas = pd.concat([self.policies, self.no_deferral]).query("metric == 'ausc'")
        table = areas.pivot(index="rule", columns="policy", values="estimate")
        return [
            f"If the predicted class is {PREDICTED_CLASS[rule]}, {policy} is worse "
            f"than no deferral: its AUSC is {row[policy]:.3f}, against "
            f"{row[NO_DEFERRAL]:.3f}."
            for rule, row in table.iterrows()
            if row[policy] > row[NO_DEFERRAL] + 1e-9
        ]

    def write(self, folder: PathLike) -> None:
        """Write each table as a CSV file of its own name."""
        for field in fields(self):
            write_csv(getattr(self, field.name), Path(folder, f"{field.name}.csv"))

    @classmethod
    def read(cls, folder: PathLike) -> Self:
        """Read what `write` wrote."""
        paths = (Path(folder, f"{field.name}.csv") for field in fields(cls))
        return cls(*(pd.read_csv(path) for path in paths))


def study(
    predictions: Predictions, bootstrap: Bootstrap, rates: Sequence[float] = RATES
) -> Study:
    """Make the tables, from labelled predictions with the scores of `case_scores`.

    Over 200 classes are refused, and so are critical classes without a case.
    """
    critical = predictions.critical
    if predictions.n_classes > MAX_CLASSES:
        raise InputError(
            f"{predictions.n_classes:,} classes are more than the limit of "
            f"{MAX_CLASSES} for a study with labels: merge some classes, or leave the "
            "labels out"
        )
    if critical and not np.isin(predictions.y, critical).any():
        raise InputError(
            "no case has a critical label, so no critical case can be missed"
        )
    prior = np.bincount(predictions.y, minlength=predictions.n_classes) / len(
        predictions
    )
    thresholds = {"argmax": None, "prior": prior}
    by_rule = {
        rule: replace(predictions, thresholds=each) for rule, each in thresholds.items()
    }
    policy = advise(predictions).policy
    compared = {name: predictions.scores[name] for name in ("entropy", policy)}
    compared["prior_entropy"] = prior_entropy(by_rule["prior"])

    tables: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    classes = _classes(predictions)
    for rule, decided in by_rule.items():
        classes[f"predicted_{rule}"] = np.bincount(
            decided.predicted, minlength=len(prior)
        )
        tables["areas"][rule] = compare_rejection(
            decided, compared, rates=rates, bootstrap=bootstrap
        )
        tables["signatures"][rule] = _signatures(decided)
        # Without critical classes there is no miss to count.
        if critical:
            for name, table in compare_policies(decided, policy, bootstrap).items():
                tables[name][rule] = table
    stacked = {
        f.name: _stacked(tables[f.name] or {"": pd.DataFrame()}) for f in fields(Study)
    }
    of_both_rules = {
        "classes": classes,
        "cbec_pairs": _cbec_pairs(predictions),
        "profiles": profiles(predictions.by_class("c"), predictions.y),
    }
    return Study(**stacked | of_both_rules)


def profiles(terms: Floats, label: Integers) -> pd.DataFrame:
    """Give each `true` class's mean of C_k over the sum of C.

    `terms` is cases x classes.

    A case on which all members agree has no such shares, and is left out.
    """
    total = terms.sum(axis=1)
    has_shares = total > 0
    shares = pd.DataFrame(terms[has_shares] / total[has_shares, None]).add_prefix("c_")
    by_class = shares.assign(true=label[has_shares]).groupby("true")
    return by_class.size().to_frame("cases").join(by_class.mean()).reset_index()


def compare_rejection(
    predictions: Predictions,
    scores: dict[str, Floats],
    rates: Sequence[float],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Give each score's class areas in one queue and under CCR, against the last score
    under CCR.
    """
    scores = {name: without_noise(score) for name, score in scores.items()}
    methods = [
        *(Method(name, score) for name, score in scores.items()),
        METHODS["random_ccr"],
        *(
            Method(f"{name}_ccr", score, class_conditioned=True)
            for name, score in scores.items()
        ),
    ]
    classes = {k: str(k) for k in np.unique(predictions.y).tolist()}
    return risk_table(
        predictions,
        methods,
        reference=methods[-1].name,
        classes=classes,
        rates=rates,
        bootstrap=bootstrap,
    )


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["rule"]).reset_index("rule").reset_index(drop=True)


def _classes(predictions: Predictions) -> pd.DataFrame:
    rho = predictions.by_class("rho")
    numbers = np.arange(predictions.n_classes)
    columns = {
        "class": numbers,
        "critical": np.isin(numbers, predictions.critical),
        "cases": np.bincount(predictions.y, minlength=len(numbers)),
        "mean_c": predictions.by_class("c").mean(axis=0),
        "median_rho": np.median(rho, axis=0),
        "reliable_share": (rho < RELIABLE_RHO).mean(axis=0),
    }
    return pd.DataFrame(columns)


def _signatures(predictions: Predictions) -> pd.DataFrame:
    """The mean C vector in each (true, predicted) cell."""
    terms = pd.DataFrame(predictions.by_class("c")).add_prefix("c_")
    cells = terms.assign(true=predictions.y, predicted=predictions.predicted)
    grouped = cells.groupby(["true", "predicted"])
    return grouped.size().to_frame("cases").join(grouped.mean()).reset_index()


def _cbec_pairs(predictions: Predictions) -> pd.DataFrame:
    safe = [k for k in range(predictions.n_classes) if k not in predictions.critical]
    pairs = product(safe, predictions.critical)
    rows = [(i, j, predictions.scores[f"cbec_{i}_{j}"].mean()) for i, j in pairs]
    return pd.DataFrame(rows, columns=["safe", "critical", "mean_term"])
