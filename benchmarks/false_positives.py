"""How often pure noise is significant after Holm's correction, by the number of groups.

Outcomes are independent of the predictions, and five random scores are tested against a
sixth, so every rejection is false. The floor on groups is lifted here, to show why it
stands where it does.
"""

import argparse

import numpy as np

from deferlab import Method, Predictions
from deferlab.selective import bootstrap
from deferlab.selective.comparison import risk_table

ROWS_PER_GROUP = 5
PREVALENCE = 0.3


def false_alarms(n_groups: int, repeated: bool, seed: int) -> np.ndarray:
    """Whether each metric's family rejects.

    A group's rows are independent, or all the same.
    """
    rng = np.random.default_rng([n_groups, repeated, seed])
    groups = np.arange(n_groups).repeat(ROWS_PER_GROUP)
    draws = (
        rng.random((8, n_groups))[:, groups]
        if repeated
        else rng.random((8, len(groups)))
    )
    y = draws[0] < PREVALENCE
    if y.all() or not y.any():
        return np.zeros(9, bool)
    predictions = Predictions.binary(draws[1] * 2 * PREVALENCE, PREVALENCE, y)
    methods = [
        Method(str(k), score, class_conditioned=True)
        for k, score in enumerate(draws[2:])
    ]
    resampling = bootstrap.Bootstrap(1000, seed, groups)
    rates = [0, 0.2, 0.4, 0.6, 0.8]
    table = risk_table(
        predictions, methods, "0", {0: "negative", 1: "positive"}, rates, resampling
    )
    return table.groupby(["support", "metric"])["survives"].any().to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--groups", type=int, nargs="+", default=[2, 4, 10, 20, 30, 50, 100]
    )
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    print(
        f"The floor is {bootstrap.FEWEST_GROUPS} groups. Mean and worst of the nine "
        "families:"
    )
    bootstrap.FEWEST_GROUPS = 1
    print("groups  independent rows  repeated rows")
    for n in options.groups:
        line = f"{n:6}"
        for repeated in (False, True):
            rates = np.mean(
                [false_alarms(n, repeated, s) for s in range(options.runs)], axis=0
            )
            line += f"  {rates.mean():8.1%} {rates.max():6.1%}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
