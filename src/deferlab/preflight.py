"""What the schema cannot check, checked before any job starts."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from warnings import catch_warnings

import numpy as np

from deferlab.config import Config
from deferlab.data.cohorts import build_cohort
from deferlab.data.dataset import Dataset
from deferlab.data.entries import file_stem
from deferlab.data.grid import NAME_PATTERN, conditions
from deferlab.errors import InputError, listing, suggestion

MAX_SVC_ROWS = 20_000


def check(config: Config, changed_spaces: Iterable[str] = ()) -> list[str]:
    """Raise `InputError` at the first fault. Returns the cohorts' warnings."""
    if 0 not in config["rates"]:
        raise InputError("config key rates: they must include 0, where the areas start")
    _check_bounds(config)
    for model in changed_spaces:
        _check_settings(config, model)
    for condition in conditions(config["grid"]):
        place = f"config keys grid.n and grid.prior: {condition.name}"
        _check_size(place, condition.class_counts, ("negative", "positive"), "rows", config)

    stems = [file_stem(entry) for entry in config["cohorts"]]
    clashes = [stem for stem, n in Counter(map(str.lower, stems)).items() if n > 1]
    if clashes := clashes + [stem for stem in stems if re.fullmatch(NAME_PATTERN, stem)]:
        raise InputError(f"config key cohorts: two data sets would be stored as {listing(clashes)}")
    warnings = []
    for index, entry in enumerate(config["cohorts"]):
        place = f"config key cohorts[{index}] ({entry['name']})"
        try:
            dataset = build_cohort(entry)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        _check_cohort(place, dataset, config)
        warnings += [f"{dataset.name}: {n}" for n in dataset.notes if n.startswith("Warning")]
    return warnings


def _check_settings(config: Config, name: str) -> None:
    """Have the library check each candidate. It takes seconds to import, so only on demand."""
    from deferlab.ensemble.models import classifier
    from deferlab.ensemble.recipe import Recipe
    from deferlab.ensemble.spaces import candidates

    model = classifier(name, config["model_seed"])
    known = model.get_params()
    for key in config["spaces"][name].keys() - known.keys():
        raise InputError(f"unknown config key spaces.{name}.{key}{suggestion(key, known)}")
    try:
        for settings in candidates(Recipe.from_config(config, name)):
            if "n_estimators" in settings:
                settings["n_estimators"] = min(2, settings["n_estimators"])
            with catch_warnings(action="ignore"):
                model.set_params(**settings).fit(np.eye(8), [0, 1] * 4)
    except (TypeError, ValueError) as error:
        raise InputError(f"config key spaces.{name}: {' '.join(str(error).split())}") from error


def _check_bounds(config: Config) -> None:
    for model, space in config["spaces"].items():
        for name, values in space.items():
            for low, high, *step in values.values() if isinstance(values, dict) else ():
                if low >= high or min(step, default=1) < 1:
                    raise InputError(f"config key spaces.{model}.{name}: {values} is empty")


def _check_cohort(place: str, dataset: Dataset, config: Config) -> None:
    _check_size(place, np.bincount(dataset.label).tolist(), dataset.classes, "rows", config)
    if dataset.groups is not None:
        classes = range(len(dataset.classes))
        counts = [len(np.unique(dataset.groups[dataset.label == k])) for k in classes]
        _check_size(place, counts, dataset.classes, "groups", config)


def _check_size(
    place: str, counts: Sequence[int], classes: Sequence[str], unit: str, config: Config
) -> None:
    folds = max(config["search"]["folds"], config["calibration_folds"])
    # A fifth goes to the test set, and every fold of the rest needs one of each class.
    needed = math.ceil(folds * 5 / 4)
    for name, count in zip(classes, counts, strict=True):
        if count < needed:
            raise InputError(
                f"{place} has {count} {unit} of class {name!r}, and a test set and {folds} folds "
                f"need at least {needed}"
            )
    if "svc" in config["models"] and sum(counts) > MAX_SVC_ROWS:
        others = ", ".join(model for model in config["models"] if model != "svc") or "logistic"
        raise InputError(
            f"{place} has {sum(counts):,} rows, and the SVC's limit is {MAX_SVC_ROWS:,}: "
            f"leave it out with `models: [{others}]`"
        )
