"""What the skewness rho says about trusting C_k, and which policy to use."""

from typing import NamedTuple

import numpy as np

from deferlab.perclass.scores import RELIABLE_RHO
from deferlab.predictions import Predictions


class Advice(NamedTuple):
    policy: str
    reason: str
    warnings: list[str]


def advise(predictions: Predictions) -> Advice:
    rho, critical = predictions.by_class("rho"), predictions.critical
    warnings = [
        f"C_k is unreliable for class {name}: its median rho is {median:.2f}, above {RELIABLE_RHO}."
        for name, median in zip(predictions.classes, np.median(rho, axis=0), strict=True)
        if median > RELIABLE_RHO
    ]
    if not critical:
        reason = "no class was named critical, which the class-specific policies need"
        return Advice("mi" if warnings else "c_sum", reason, warnings)
    median = np.median(rho[:, list(critical)])
    policy, side = ("cbec", "above") if median > RELIABLE_RHO else ("c_crit_max", "not above")
    reason = f"the critical classes' median rho is {median:.2f}, {side} {RELIABLE_RHO}"
    return Advice(policy, reason, warnings)
