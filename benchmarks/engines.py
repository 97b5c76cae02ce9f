"""CPU time of the stock and the fast engine on one split of the paper's protocol.

With no flags it takes about half an hour, nearly all of it in the stock engine.
`--n 1000 --repeats 1` gives an estimate in a fifth of that size's time, and `--models`
picks some learners.
"""

import argparse
import importlib
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble import spaces
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.splits import Sample, train_and_test

PAPER = resolve({"preset": "paper"})
ENGINES = {"stock": "deferlab.ensemble.stock", "fast": "deferlab.ensemble.fast.engine"}
# A fast run is so short that one burst of other work can distort it, so it is the mean
# of several.
RUNS = {"stock": 1, "fast": 3}


def measure(
    engine_name: str, condition: Condition, model: str, repeats: int
) -> tuple[float, float, np.ndarray]:
    """CPU seconds for the search and the calibration, peak megabytes, and candidates'
    scores.
    """
    engine = importlib.import_module(ENGINES[engine_name])
    recipe = Recipe.of(PAPER.training(), model)
    sample = Sample.of(generate(condition))
    train_rows, test_rows = train_and_test(sample, split=0)
    train = sample.take(train_rows)
    test = sample.values[test_rows]
    with threadpool_limits(1):
        # Loading or compiling a kernel happens once a job, not once a member.
        engine.search(train, replace(recipe, candidates=1, repeats=1, space={}))
        seconds = []
        for _ in range(RUNS[engine_name]):
            started = time.process_time()
            scores = engine.search(train, replace(recipe, repeats=repeats))
            searched = time.process_time()
            engine.predict(
                train, test, recipe, spaces.candidates(recipe)[scores.argmax()]
            )
            calibration = time.process_time() - searched
            seconds.append(
                (searched - started) * recipe.repeats / repeats + calibration
            )
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return float(np.mean(seconds)), megabytes, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--n", type=int, nargs="+", default=[300, 1000])
    parser.add_argument("--prior", type=float, default=0.15)
    parser.add_argument("--d", type=float, default=1.0)
    parser.add_argument(
        "--models", nargs="+", default=PAPER.models, choices=PAPER.models
    )
    parser.add_argument(
        "--repeats",
        type=int,
        default=PAPER.search.repeats,
        help=(
            "time this many of the search's repeats, and scale that time up to all of "
            "them"
        ),
    )
    options = parser.parse_args()
    conditions = [Condition(n, options.prior, options.d) for n in options.n]

    results = {}
    for condition in conditions:
        for model in options.models:
            for engine in ENGINES:
                # A process each, so that peak memory is that member's own.
                with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
                    result = pool.submit(
                        measure, engine, condition, model, options.repeats
                    ).result()
                results[engine, condition, model] = result
                print(
                    f"{engine} {condition.name} {model}: {result[0]:.2f} s", flush=True
                )

    for condition in conditions:
        rows = {}
        for model in options.models:
            stock_seconds, _, stock_scores = results["stock", condition, model]
            fast_seconds, megabytes, fast_scores = results["fast", condition, model]
            rows[model] = {
                "stock s": stock_seconds,
                "fast s": fast_seconds,
                "fast peak MB": round(megabytes),
                "stock winner's score": stock_scores.max(),
                "fast winner's shortfall": stock_scores.max()
                - stock_scores[fast_scores.argmax()],
            }
        table = pd.DataFrame(rows).T
        table.loc["total"] = table[["stock s", "fast s"]].sum()
        table.insert(2, "ratio", table["stock s"] / table["fast s"])
        print(f"\n{condition.name}\n{table.round(4).to_string(na_rep='')}")


if __name__ == "__main__":
    main()
