"""What a run's results must say of themselves, from its resolved config."""

import json
from collections.abc import Mapping
from typing import Any

from deferlab.config import resolve
from deferlab.config.schema import Config
from deferlab.ensemble.recipe import Recipe
from deferlab.rows import short_digest

# These change no result.
HOW_TO_RUN = {"results", "fan_out", "only", "threads", "container", "verify"}
_EVALUATION = {
    "round_probabilities",
    "rates",
    "headline_rate",
    "resamples",
    "bootstrap_seed",
    "asymmetry_bins",
}


def departures(config: Config, preset: str | None = None) -> list[str]:
    """List the keys of training and evaluation that differ from a preset's.

    The preset is by default the config's own.
    """
    usual = resolve({"preset": preset or config.preset})
    ours, theirs = (
        c.training() | c.model_dump(include=_EVALUATION) for c in (config, usual)
    )
    # Leaving a model out changes no other's space.
    theirs["spaces"] = {model: usual.spaces.get(model, {}) for model in config.models}
    return [key for key, value in ours.items() if value != theirs.get(key)]


def unlike_the_paper(config: Config) -> list[str]:
    """List the keys whose values are neither the paper's nor the preset's.

    The engine does not count, since both run the paper's protocol.
    """
    return sorted(
        set(departures(config)) & set(departures(config, "paper")) - {"engine"}
    )


def footer(config: Config) -> str:
    """Say how a run departs from the paper's protocol, or give the empty text."""
    sentences = []
    if config.predictions == "archive":
        sentences.append("From archived predictions; no model was trained.")
    if config.preset != "paper":
        sentences.append(_about_the_preset(config))
    if changes := [
        _change(config, key) for key in departures(config)
    ] + _own_thresholds(config):
        sentences.append(
            f"Changed from the preset {config.preset}: {'; '.join(changes)}."
        )
    if config.generator:
        sentences.append(f"Synthetic data from {config.generator}.")
    return " ".join(sentences)


def _about_the_preset(config: Config) -> str:
    if config.preset == "as_published":
        return "Preset as_published: with the behaviour of the authors' code."
    if config.preset != "quick":
        return f"Preset {config.preset}: not the paper's protocol."
    if any(Recipe.of(config.training(), model).searches for model in config.models):
        return "Preset quick, but with a search."
    return "Preset quick: fixed model settings, not the paper's search."


def settings_digest(config: Config) -> str:
    """Hash every key of the config that can change a result."""
    return short_digest(
        json.dumps(config.model_dump(exclude=HOW_TO_RUN), sort_keys=True).encode()
    )


def undone_preset(config: Config, user: Mapping[str, Any]) -> list[str]:
    """Warn of a config that is a copy of all the defaults."""
    preset, paper = (
        resolve({"preset": name}).model_dump() for name in (config.preset, "paper")
    )
    ours = config.model_dump()
    undone = [
        key
        for key in user
        if key != "preset" and ours[key] == paper[key] != preset[key]
    ]
    # One or two such keys are a choice.
    if len(undone) < 3:
        return []
    return [
        f"The config undoes the preset {config.preset}, by giving the paper's values "
        f"for {', '.join(undone)}. That can take hours. If it is a copy of all the "
        "defaults, keep only the keys that you changed."
    ]


def _own_thresholds(config: Config) -> list[str]:
    """Name each of the preset's cohorts that the config gives a tau."""
    usual = [cohort.name for cohort in resolve({"preset": config.preset}).cohorts]
    return [
        f"tau {cohort.tau:g} in {cohort.name}"
        for cohort in config.cohorts
        if cohort.tau and cohort.name in usual
    ]


def _change(config: Config, key: str) -> str:
    value = getattr(config, key)
    if key == "models":
        return f"{', '.join(value)} only"
    return f"{key} {value}" if isinstance(value, int | float | str) else f"other {key}"
