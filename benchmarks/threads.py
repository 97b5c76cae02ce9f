"""Wall time of one `fan_out=dataset` job under the paper's protocol, on one thread and
on two.
"""

import os
import tempfile
import time

from joblib.externals.loky import get_reusable_executor

from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.batch import train_batch
from deferlab.ensemble.checkpoints import Member
from deferlab.ensemble.recipe import Recipe

CONFIG = resolve({"preset": "paper"})


def measure(threads: int, splits: int) -> tuple[float, float]:
    """Wall seconds, and the CPU seconds of this process and its workers."""
    recipes = [(Recipe.of(CONFIG.training(), model), "") for model in CONFIG.models]
    members = [
        Member("grid", model, split)
        for model in CONFIG.models
        for split in range(splits)
    ]
    with tempfile.TemporaryDirectory() as folder:
        outputs = [member.output(folder) for member in members]
        started = time.perf_counter()
        cpu = sum(os.times()[:4])
        train_batch(
            generate(Condition(300, 0.15, 2.0)), recipes, outputs, threads=threads
        )
        # A worker's time is counted once it has ended.
        get_reusable_executor(reuse=True).shutdown()
        return time.perf_counter() - started, sum(os.times()[:4]) - cpu


def main() -> None:
    measure(threads=1, splits=1)  # compiles the kernels
    walls = []
    for threads in (1, 2):
        wall, cpu = measure(threads, CONFIG.splits)
        walls.append(wall)
        print(
            f"{threads} thread(s): {wall:.1f} s, with {cpu / wall:.2f} cores busy",
            flush=True,
        )
    print(f"Two threads are {walls[0] / walls[1]:.2f} times as fast.")


if __name__ == "__main__":
    main()
