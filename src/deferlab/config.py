"""The workflow's config: the defaults, then a preset, then the user's own values."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from deferlab.digests import PACKAGE
from deferlab.errors import InputError, suggestion
from deferlab.storage import check_format_version

Config = dict[str, Any]

# The folder of the Snakefile: a wheel carries it inside the package.
WORKFLOW = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORDS = {"true": True, "false": False, "null": None}
# Their values are names or labels, in which `007` is not 7.
_TEXT_KEYS = {
    *("name", "description", "file", "sheet", "survset", "archive", "container"),
    *("outcome", "time", "event", "id", "group", "drop", "categorical"),
}


def resolve(user: Mapping[str, Any], root: Path = WORKFLOW, **defaults: Any) -> Config:
    """The whole config, checked against the schema. `defaults` outrank all but the user."""
    config = _read(root / "config/config.yaml")
    user = _typed(dict(user))
    presets = {path.stem: path for path in sorted((root / "config/presets").glob("*.yaml"))}
    name = str(user.get("preset", config["preset"]))
    if name not in presets:
        raise InputError(f"config key preset: {name!r} is not one of {', '.join(presets)}")
    preset = _read(presets[name])

    # A preset replaces a model's whole space; a user's setting replaces only that setting.
    config["spaces"] |= preset.pop("spaces", {})
    config = _merge(_merge(config, preset) | defaults, user)
    if isinstance(user.get("per_class"), dict) and "cohort" in user["per_class"]:
        config["per_class"]["cohort"] = user["per_class"]["cohort"]

    if isinstance(config["format_version"], int):
        check_format_version(config["format_version"], "the config")
    validator = Draft202012Validator(_read(root / "workflow/schemas/config.schema.yaml", False))
    for error in validator.iter_errors(config):
        raise InputError(_explain(error))
    return config


def _read(path: Path, typed: bool = True) -> Config:
    content = yaml.safe_load(path.read_text(encoding="utf-8"))
    return _typed(content) if typed else content


def _merge(base: Config, override: Mapping[str, Any], depth: int = 3) -> Config:
    """Maps merge down to a model's settings, each of which is replaced whole. Lists never merge."""
    merged = dict(base)
    for key, value in override.items():
        nested = depth > 1 and isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value, depth - 1) if nested else value
    return merged


def _typed(value: Any, is_text: bool = False) -> Any:
    """YAML reads `1e-3` as text, and `--config` does so with everything inside brackets."""
    match value:
        case Mapping():
            return {str(key): _typed(item, key in _TEXT_KEYS) for key, item in value.items()}
        case list() | tuple():
            return [_typed(item, is_text) for item in value]
        case bool():
            return value
        case int() | float() if is_text or not math.isfinite(value):
            return str(value)
        case str() if not is_text and _NUMBER.fullmatch(value):
            return int(value) if value.lstrip("+-").isdigit() else float(value)
        case str() if not is_text:
            return _WORDS.get(value.lower(), value)
    return value


def _explain(error: ValidationError) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)
    place = "".join(steps).lstrip(".")
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        return f"unknown config key {place}{'.' * bool(place)}{key}{suggestion(key, known)}"
    return f"config key {place}: {error.message}"
