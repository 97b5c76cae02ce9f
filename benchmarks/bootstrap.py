"""Time and memory of `compare_methods`, beside evaluating each resample from
scratch.
"""

import resource
import time

import numpy as np

from deferlab import Predictions, compare_methods
from deferlab.selective.areas import areas
from deferlab.selective.methods import COMPARED, METHODS, RATES

TAU = 0.13
RESAMPLES = 1000
RESORTED = 20


def main() -> None:
    print("   rows  seconds  peak MB  re-sorting  ratio")
    for n in (719, 10_000, 100_000):
        rng = np.random.default_rng(n)
        p = rng.beta(1, 1 / TAU - 1, n)
        y = (rng.random(n) < p).astype(np.int64)

        started = time.perf_counter()
        compare_methods(y, p, TAU, RESAMPLES)
        seconds = time.perf_counter() - started
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

        started = time.perf_counter()
        for rows in rng.integers(0, n, (RESORTED, n)):
            resample = Predictions.binary(p[rows], TAU, y[rows])
            rankings = [METHODS[name].ranking(resample) for name in COMPARED]
            areas(rankings, RATES, np.ones((1, n), int))
        resorting = (time.perf_counter() - started) * RESAMPLES / RESORTED
        print(
            f"{n:7} {seconds:8.2f} {megabytes:8.0f} {resorting:11.1f} "
            f"{resorting / seconds:6.1f}"
        )
    print(f"Re-sorting is timed on {RESORTED} resamples, and scaled to {RESAMPLES}.")


if __name__ == "__main__":
    main()
