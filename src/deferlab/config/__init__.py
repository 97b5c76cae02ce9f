"""The workflow's config: the defaults, then a preset, then the user's own values."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from deferlab.config.cohort import Cohort
from deferlab.config.schema import Config, Distribution
from deferlab.config.types import from_text
from deferlab.errors import InputError, suggestion
from deferlab.locations import WORKFLOW
from deferlab.storage import check_format_version

FORMAT_VERSION = 1

# A run resolves several configs from the same few files.
_parsed = cache(yaml.safe_load)


def resolve(user: Mapping[str, Any], root: Path = WORKFLOW, **defaults: Any) -> Config:
    """Give the whole config, checked and typed. A faulty key is refused by name.

    `defaults` outrank all but the user's own values.
    """
    values = merge(
        _read(root / "config/defaults.yaml"), _read(root / "config/config.yaml")
    )
    presets = {
        path.stem: path for path in sorted((root / "config/presets").glob("*.yaml"))
    }
    name = str(user.get("preset", values["preset"]))
    if name not in presets:
        raise InputError(
            f"config key preset: {name!r} is not one of {', '.join(presets)}"
        )
    preset = _read(presets[name])

    # A preset replaces a model's whole space; a user's setting replaces only that
    # setting.
    values["spaces"] |= preset.pop("spaces", {})
    values = merge(merge(values, preset) | defaults, user)
    if isinstance(user.get("per_class"), dict) and "cohort" in user["per_class"]:
        values["per_class"]["cohort"] = user["per_class"]["cohort"]

    # A newer format may have keys that are unknown here, so its version is the better
    # message.
    if isinstance(version := from_text(values["format_version"]), int):
        check_format_version(version, "the config", FORMAT_VERSION)
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise InputError(_explain(error)) from error


def cohort_entry(keys: Mapping[str, Any]) -> Cohort:
    """Make a cohort's entry from a command's flags or a function's arguments, if they
    are set.
    """
    try:
        return Cohort.model_validate(
            {key: value for key, value in keys.items() if value}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        cause = (
            fault.get("ctx", {}).get("error")
            or f"{fault['msg']} (given {fault['input']!r})"
        )
        raise InputError(
            ": ".join([*map(str, fault["loc"][:2]), str(cause)])
        ) from error


def merge(
    base: Mapping[str, Any], override: Mapping[str, Any], depth: int = 3
) -> dict[str, Any]:
    """Merge two configs, down to a model's settings.

    Each of those settings is replaced whole, and so is every list.
    """
    merged = dict(base)
    for key, value in override.items():
        nested = (
            depth > 1 and isinstance(value, dict) and isinstance(base.get(key), dict)
        )
        merged[key] = merge(base[key], value, depth - 1) if nested else value
    return merged


def _read(path: Path) -> dict[str, Any]:
    return deepcopy(_parsed(path.read_text(encoding="utf-8")))


def _explain(error: ValidationError) -> str:
    # A misspelt key also shows as a missing one, and the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [step for step in fault["loc"] if step != "[key]"]
    place = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in path).lstrip(
        "."
    )
    match fault["type"]:
        case "extra_forbidden":
            return (
                "unknown config key "
                f"{place}{suggestion(str(path[-1]), _keys_at(path[:-1]))}"
            )
        case "missing":
            return f"config key {place} is missing"
        case "value_error":
            return f"config key {place}: {fault['ctx']['error']}"
        case "model_type" | "dict_type":
            return (
                f"config key {place}: it must be a map of keys, not {fault['input']!r}"
            )
    cause = fault["msg"].replace("Input should", "it must")
    return (
        f"config key {place}: {cause[0].lower()}{cause[1:]} (given {fault['input']!r})"
    )


def _keys_at(path: list[str | int]) -> list[str]:
    """The keys that the config allows at this place."""
    if path[:1] == ["spaces"]:
        return list(Distribution.model_fields)
    section: Any = Config
    for key in path:
        if field := section.model_fields.get(key):
            # The section within `ConfigSection | None` or `list[ConfigSection]`.
            section = (*get_args(field.annotation), field.annotation)[0]
    return list(section.model_fields)
