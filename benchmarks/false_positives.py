"""How often pure noise is significant after Holm's correction, in small data sets.

Outcomes are independent of the predictions, and five random scores are tested against a
sixth, so every rejection is false. The floors on the groups and on the smaller class
are lifted here, to show why they stand where they do.
"""

import argparse

import numpy as np

from deferlab import Method, Predictions
from deferlab.selective import bootstrap, minority
from deferlab.selective.comparison import risk_table

ROWS_PER_GROUP = 5
PREVALENCE = 0.3
PATIENTS = 200


def with_few_groups(n_groups: int, repeated: bool, seed: int) -> np.ndarray:
    """Say whether each metric's family rejects.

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
    return rejections(predictions, draws[2:], bootstrap.Bootstrap(1000, seed, groups))


def with_few_positives(n_positives: int, seed: int) -> np.ndarray:
    """Say whether each metric's family rejects, with one row for each patient."""
    draws = np.random.default_rng([PATIENTS, n_positives, seed]).random((7, PATIENTS))
    y = np.arange(PATIENTS) < n_positives
    prevalence = n_positives / PATIENTS
    predictions = Predictions.binary(draws[0] * 2 * prevalence, prevalence, y)
    return rejections(predictions, draws[1:], bootstrap.Bootstrap(1000, seed))


def rejections(
    predictions: Predictions, scores: np.ndarray, resampling: bootstrap.Bootstrap
) -> np.ndarray:
    """Test the scores against the first, and say which families find a difference."""
    methods = [
        Method(str(k), score, class_conditioned=True) for k, score in enumerate(scores)
    ]
    rates = [0, 0.2, 0.4, 0.6, 0.8]
    table = risk_table(
        predictions, methods, "0", {0: "negative", 1: "positive"}, rates, resampling
    )
    return table.groupby(["support", "metric"])["survives"].any().to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--groups", type=int, nargs="*", default=[2, 4, 10, 20, 30, 50, 100]
    )
    parser.add_argument("--positives", type=int, nargs="*", default=[2, 5, 10, 20, 30])
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    print(
        f"The floors are {bootstrap.FEWEST_GROUPS} groups, and "
        f"{minority.SMALLEST_MINORITY} patients in the smaller class. Mean and worst "
        "of the nine families:"
    )
    bootstrap.FEWEST_GROUPS = 1
    minority.SMALLEST_MINORITY = 0
    print("groups  independent rows  repeated rows")
    for n in options.groups:
        line = f"{n:6}"
        for repeated in (False, True):
            rates = np.mean(
                [with_few_groups(n, repeated, s) for s in range(options.runs)], axis=0
            )
            line += f"  {rates.mean():8.1%} {rates.max():6.1%}"
        print(line, flush=True)
    print(f"positives among {PATIENTS} patients")
    for n in options.positives:
        rates = np.mean([with_few_positives(n, s) for s in range(options.runs)], axis=0)
        print(f"{n:6}  {rates.mean():8.1%} {rates.max():6.1%}", flush=True)


if __name__ == "__main__":
    main()
