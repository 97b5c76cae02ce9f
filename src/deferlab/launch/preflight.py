"""What the config's types cannot check, checked before any job starts."""

import difflib
import inspect
import io
import math
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from warnings import catch_warnings

import numpy as np

from deferlab.config.cohort import Cohort
from deferlab.config.schema import Config
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import build_cohort, refuse_copies, refuse_unfit
from deferlab.data.dataset import Dataset
from deferlab.data.shifted_rows import read_shifted
from deferlab.data.synthetic import conditions, generate
from deferlab.ensemble.learners import LEARNERS
from deferlab.ensemble.recipe import Recipe, reseeded
from deferlab.errors import InputError, about, listing, one_line, suggestion
from deferlab.launch.copied_results import is_at_hand
from deferlab.launch.workload import long_training
from deferlab.model.division import divide, foresee_missing_cutoffs, refuse_too_few
from deferlab.model.stored_rows import is_kernel_svc
from deferlab.selective.bootstrap import too_few_groups

_WRITTEN_TO = (
    "data",
    "pooled",
    "external",
    "archive",
    "metrics",
    "tables",
    "decisions",
)


def check(
    config: Config,
    changed_spaces: Iterable[str] = (),
    with_grid: bool = True,
    *,
    waits_for_files: bool = False,
) -> tuple[list[str], list[str]]:
    """Refuse a config at its first fault, or give notes on its cohorts and warnings.

    With `waits_for_files`, a cohort whose file does not exist yet is left for its job
    to check.
    """
    warnings = _check_learners(config, changed_spaces)
    if config.methods or config.reference != "h_tau_ccr":
        warnings += _check_methods(config)
    if with_grid:
        check_grid(config)
    notes, on_cohorts = _check_cohorts(config, waits_for_files)
    return notes, warnings + on_cohorts


def _check_learners(config: Config, changed_spaces: Iterable[str]) -> list[str]:
    if taken := config.learners.keys() & LEARNERS.keys():
        raise InputError(
            f"config key learners: {listing(taken)} is the name of one of the paper's"
        )
    known = [*LEARNERS, *config.learners]
    for key, names in (("models", config.models), ("spaces", config.spaces)):
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"config key {key}: unknown learner "
                f"{unknown[0]!r}{suggestion(unknown[0], known)}; choose from "
                f"{', '.join(known)}, or add it under `learners`"
            )
    for model in dict.fromkeys([*config.learners, *changed_spaces]):
        _check_settings(config, model)
    unused = [name for name in config.learners if name not in config.models]
    return [
        f"The learner {n} is not trained, since `models` does not list it."
        for n in unused
    ]


def _check_settings(config: Config, name: str) -> None:
    """Have the library check each candidate.

    It takes seconds to import, so only on demand.
    """
    from deferlab.ensemble.spaces import candidates

    recipe = Recipe.of(config.model_copy(update={"models": [name]}).training(), name)
    with about(f"config key learners.{name}"):
        model = recipe.learner.build(config.model_seed)
    known = model.get_params()
    # Some libraries, such as LightGBM, take more settings than they list.
    takes_any = recipe.classifier and inspect.getfullargspec(type(model)).varkw
    for key in sorted(recipe.space.keys() - known.keys()):
        if not takes_any or difflib.get_close_matches(key, known, cutoff=0.85):
            raise InputError(
                f"unknown config key spaces.{name}.{key}{suggestion(key, known)}"
            )

    rng = np.random.default_rng(0)
    label = np.arange(40) % 2
    features = rng.normal(size=(40, 8)) + label[:, None]
    for settings in candidates(recipe):
        if isinstance(settings.get("n_estimators"), int):
            settings["n_estimators"] = min(2, settings["n_estimators"])
        try:
            with catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
                model.set_params(**settings).fit(features, label)
        except Exception as error:
            # Forty made-up rows may not suit a user's learner, which says nothing of
            # its settings.
            if not recipe.classifier or "parameter" in str(error).lower():
                raise InputError(
                    f"config key spaces.{name}: {one_line(error)}"
                ) from error


def _check_methods(config: Config) -> list[str]:
    from deferlab.selective.methods import (
        COMPARED,
        POOLED_SCORES,
        RESERVED,
        check_score,
    )

    names = list(RESERVED)
    for index, method in enumerate(config.methods):
        with about(f"config key methods[{index}]"):
            if method.name in names:
                raise InputError(f"there is already a method named {method.name!r}")
            check_score(method.name, method.score, POOLED_SCORES)
            # An external row has one prediction from each learner.
            recipes = [Recipe.of(config.training(), model) for model in config.models]
            n_learners = sum(not is_kernel_svc(recipe) for recipe in recipes)
            lacking = ["n_predictions", *(["variance"] if n_learners == 1 else [])]
            validated = [
                each for each in config.cohorts if each.external and not each.network
            ]
            if method.score in lacking and validated:
                raise InputError(
                    f"external rows have no {method.score}, so it cannot be a score"
                )
        names.append(method.name)
    known = [*COMPARED, *(method.name for method in config.methods)]
    if config.reference not in known:
        raise InputError(
            f"config key reference: there is no method {config.reference!r}"
            f"{suggestion(config.reference, known)}: choose from {', '.join(known)}"
        )
    return [
        f"{cohort.name}: the added methods are for two classes, and its study leaves "
        "them out."
        for cohort in config.cohorts
        if cohort.is_studied_by_class and config.methods
    ]


def check_fit(cohort: Cohort) -> None:
    """Refuse, before any job, a cohort from which `fit` would make no model."""
    refuse_unfit(build_cohort(cohort))


def check_grid(config: Config) -> None:
    """Refuse a condition with too few of a class, and a faulty generator."""
    for condition in conditions(config.grid.n, config.grid.prior, config.grid.d):
        counts: Sequence[int] = condition.class_counts
        if config.generator:
            with about("config key generator"):
                drawn = generate(condition, config.generator, config.seed)
                counts = np.bincount(drawn.label).tolist()
        place = f"config keys grid.n and grid.prior: {condition.name}"
        _check_size(
            place, counts, classes=("negative", "positive"), unit="rows", config=config
        )


def _check_cohorts(
    config: Config, waits_for_files: bool
) -> tuple[list[str], list[str]]:
    names = [cohort.name for cohort in config.cohorts]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InputError(
            f"config key cohorts: two cohorts are named {listing(repeated)}"
        )
    places = {
        f"cohorts[{index}]": cohort for index, cohort in enumerate(config.cohorts)
    }
    if config.per_class.cohort.files:
        places["per_class.cohort"] = config.per_class.cohort
    notes = []
    warnings = []
    for key, cohort in places.items():
        if waits_for_files and not is_at_hand(cohort):
            continue
        with about(f"config key {key} ({cohort.name})"):
            _check_place(cohort, Path(config.results_folder))
            data = CohortData.read(cohort.model_copy(update={"description": ""}))
            dataset = data.dataset
            if not cohort.from_earlier_archive:
                refuse_copies(dataset)
            shifted = (
                read_shifted(cohort, dataset)
                if cohort.network and cohort.external
                else None
            )
        _check_classes(
            f"config key {key} ({cohort.name})",
            dataset,
            config=config,
            is_network=bool(cohort.network),
        )
        found = [*data.warnings, *too_few_groups(dataset.groups)]
        if shifted:
            found += shifted.warnings
        if not cohort.network:
            found += long_training(dataset, config, cohort.images)
        if cohort.limits:
            with about(f"config key {key}.limits"):
                division = divide(
                    dataset, cohort, reseeded(config.model_seed, config.seed)
                )
                folds = max(config.search.folds, config.calibration_folds)
                refuse_too_few(division, cohort.limits, folds=folds)
                found += foresee_missing_cutoffs(division, cohort.limits)
        notes += [f"{cohort.name}: {note}" for note in dataset.notes]
        warnings += [f"{cohort.name}: {warning}" for warning in found]
    return notes, warnings


def _check_place(cohort: Cohort, results: Path) -> None:
    for file in [*cohort.files, *cohort.external_files]:
        for folder in _WRITTEN_TO:
            if (
                Path(file)
                .expanduser()
                .resolve()
                .is_relative_to((results / folder).resolve())
            ):
                raise InputError(
                    f"{file} lies where the run writes its own {folder}: move it, or "
                    "set `results` to another folder"
                )


def _check_classes(
    place: str, dataset: Dataset, config: Config, is_network: bool
) -> None:
    config = config.model_copy(update={"models": []}) if is_network else config
    if dataset.censoring:
        place += ", at its horizon," if dataset.censoring.n_censored else ""
    elif dataset.censored:
        n = round(len(dataset.label) * dataset.censored / (1 - dataset.censored))
        place += f", less the {n:,} rows that were censored before its horizon,"
    _check_size(
        place,
        np.bincount(dataset.label).tolist(),
        classes=dataset.classes,
        unit="rows",
        config=config,
    )
    if dataset.groups is not None:
        classes = range(len(dataset.classes))
        counts = [len(np.unique(dataset.groups[dataset.label == k])) for k in classes]
        _check_size(
            place, counts, classes=dataset.classes, unit="groups", config=config
        )


def _check_size(
    place: str, counts: Sequence[int], classes: Sequence[str], unit: str, config: Config
) -> None:
    # A fifth goes to the test set, and every fold of the rest needs one of each class.
    # A network trains no model of the ensemble, and has five parts in all.
    folds = max(config.search.folds, config.calibration_folds) if config.models else 4
    needed = math.ceil(folds * 5 / 4)
    parts = (
        f"a test set and {folds} folds" if config.models else "a network's five folds"
    )
    for name, count in zip(classes, counts, strict=True):
        if count < needed:
            raise InputError(
                f"{place} has {count} {unit} of class {name!r}, and {parts} need at "
                f"least {needed}"
            )
    for model, learner in LEARNERS.items():
        if (
            model in config.models
            and learner.max_rows
            and sum(counts) > learner.max_rows
        ):
            others = (
                ", ".join(other for other in config.models if other != model)
                or "logistic"
            )
            raise InputError(
                f"{place} has {sum(counts):,} rows, and the {learner.label}'s limit is "
                f"{learner.max_rows:,}: leave it out with `models: [{others}]`"
            )
