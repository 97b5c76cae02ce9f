"""Everything that labels add to the scores: policies, rejection by class, error signatures."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from deferlab.errors import InputError
from deferlab.perclass import rules
from deferlab.perclass.advice import advise
from deferlab.perclass.policies import compare_policies
from deferlab.perclass.rejection import compare_rejection
from deferlab.perclass.scores import RELIABLE_RHO, by_class
from deferlab.selective.bootstrap import Bootstrap
from deferlab.selective.inputs import Integers
from deferlab.selective.methods import RATES
from deferlab.storage import PathLike, write_csv


@dataclass(frozen=True)
class Study:
    """Tables with a `rule` column hold both decision rules. Classes appear as their numbers."""

    classes: pd.DataFrame
    policies: pd.DataFrame
    policy_curves: pd.DataFrame
    areas: pd.DataFrame
    signatures: pd.DataFrame
    cbec_pairs: pd.DataFrame

    def write(self, folder: PathLike) -> None:
        for field in fields(self):
            write_csv(getattr(self, field.name), Path(folder, f"{field.name}.csv"))

    @classmethod
    def read(cls, folder: PathLike) -> Self:
        paths = (Path(folder, f"{field.name}.csv") for field in fields(cls))
        return cls(*(pd.read_csv(path) for path in paths))


def study(
    scores: pd.DataFrame,
    label: Integers,
    critical: Sequence[int],
    bootstrap: Bootstrap,
    rates: Sequence[float] = RATES,
) -> Study:
    mean = by_class(scores, "mean")
    prior = np.bincount(label, minlength=mean.shape[1]) / len(label)
    if critical and not np.isin(label, critical).any():
        raise InputError("no case has a critical label, so no critical case can be missed")
    policy = advise(scores, critical, [str(k) for k in range(len(prior))]).policy
    compared = {name: scores[name].to_numpy() for name in ("entropy", policy)}
    compared["prior_entropy"] = rules.prior_entropy(mean, prior)

    policies, curves, areas, signatures = {}, {}, {}, {}
    classes = _classes(scores, label, critical)
    for rule in rules.RULES:
        predicted = rules.predict(mean, prior, rule)
        classes[f"predicted_{rule}"] = np.bincount(predicted, minlength=len(prior))
        areas[rule] = compare_rejection(compared, label, predicted, rates, bootstrap)
        signatures[rule] = _signatures(scores, label, predicted)
        # Without critical classes there is no miss to count.
        policies[rule], curves[rule] = (
            compare_policies(scores, label, predicted, critical, policy, bootstrap)
            if critical
            else (pd.DataFrame(), pd.DataFrame())
        )
    return Study(
        classes,
        _stacked(policies),
        _stacked(curves),
        _stacked(areas),
        _stacked(signatures),
        _cbec_pairs(scores),
    )


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["rule"]).reset_index("rule").reset_index(drop=True)


def _classes(scores: pd.DataFrame, label: Integers, critical: Sequence[int]) -> pd.DataFrame:
    rho = by_class(scores, "rho")
    numbers = np.arange(rho.shape[1])
    columns = {
        "class": numbers,
        "critical": np.isin(numbers, critical),
        "cases": np.bincount(label, minlength=len(numbers)),
        "mean_c": by_class(scores, "c").mean(axis=0),
        "median_rho": np.median(rho, axis=0),
        "reliable_share": (rho < RELIABLE_RHO).mean(axis=0),
    }
    return pd.DataFrame(columns)


def _signatures(scores: pd.DataFrame, label: Integers, predicted: Integers) -> pd.DataFrame:
    """The mean C vector in each (true, predicted) cell."""
    cells = scores.filter(regex=r"^c_\d+$").assign(true=label, predicted=predicted)
    grouped = cells.groupby(["true", "predicted"])
    return grouped.size().to_frame("cases").join(grouped.mean()).reset_index()


def _cbec_pairs(scores: pd.DataFrame) -> pd.DataFrame:
    means = scores.filter(regex=r"^cbec_\d+_\d+$").mean()
    rows = [(*map(int, name.split("_")[1:]), value) for name, value in means.items()]
    return pd.DataFrame(rows, columns=["safe", "critical", "mean_term"])
