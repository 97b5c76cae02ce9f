"""Time and memory of `decompose` on 30 members x 100,000 cases x 10 classes."""

import time
import tracemalloc

import numpy as np

from deferlab import decompose


def main() -> None:
    members = np.random.default_rng(0).dirichlet(np.full(10, 5.0), (30, 100_000))
    started = time.perf_counter()
    decompose(members, critical=[8, 9])
    seconds = time.perf_counter() - started

    tracemalloc.start()
    decompose(members, critical=[8, 9])
    peak = members.nbytes + tracemalloc.get_traced_memory()[1]
    print(
        f"{seconds:.2f} s. With the input, {peak / members.nbytes:.2f} times the "
        "input's memory."
    )


if __name__ == "__main__":
    main()
