"""How often the guesses about a file fire on clean data. Usage: quiet_warnings.py [CSV OUTCOME]...

Each of SurvSet's cohorts, and each file given, is cut into random halves: one stands for the
training cohort, and the other for new patients.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from deferlab.config.cohort import Cohort
from deferlab.data import survset
from deferlab.data.cohorts import feature_schema, from_table
from deferlab.data.feature_schema import read_features
from deferlab.errors import InputError
from deferlab.files.reading import read_table
from deferlab.files.table import Table

GUESSES = {
    "another unit": "runs from",
    "copied rows": "are copies",
    "no known level": "training saw only",
    "a % sign": "has a % sign",
    "any refusal": "refused:",
}


def cohorts(files: list[str]) -> Iterator[tuple[Table, dict]]:
    for name in survset.catalogue().query("n_num + n_fac < 200").index:
        table, factors = survset.load(name)
        group = {"group": "pid"} if table.has("pid") else {}
        yield table, {"outcome": "event", "drop": ["time"], "categorical": factors, **group}
    for file, outcome in zip(files[::2], files[1::2], strict=True):
        table = read_table(file, [outcome], 10**5)
        yield table, {"outcome": outcome, "critical": [table.text(outcome).max()]}


def messages(table: Table, keys: dict, seed: int) -> str:
    is_new = np.random.default_rng(seed).random(len(table.cells)) < 0.5
    entry = Cohort.model_validate({"name": "half", "file": "-", **keys})
    try:
        dataset = from_table(replace(table, cells=table.cells[~is_new]), entry)
        new = replace(table, cells=table.cells[is_new])
        return " ".join([*dataset.warnings, *read_features(new, feature_schema(dataset, entry))[1]])
    except InputError as error:
        return f"refused: {error}"


def main(files: list[str]) -> None:
    fired, runs = {guess: Counter() for guess in GUESSES}, 0
    for table, keys in cohorts(files):
        for seed in range(3):
            text, runs = messages(table, keys, seed), runs + 1
            for guess, words in GUESSES.items():
                fired[guess].update([table.source] if words in text else [])
    for guess, sources in fired.items():
        print(f"{guess}: {sources.total()} of {runs} halves {dict(sources)}")


if __name__ == "__main__":
    main(sys.argv[1:])
