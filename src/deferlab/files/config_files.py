"""Checks on a user's config file, for the mistakes that Snakemake's reader hides or
chokes on.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from deferlab.errors import InputError

# Numerals that lose their spelling as numbers: 07, 1.10, 1_2 and 1:30.
_RESPELLED = re.compile(r"[-+]?(0\d[\d.]*|\d*\.\d+0|\d+([_:]\d+)+)")


def check_config_file(path: str | Path) -> None:
    """Refuse a config that is not YAML, has no keys, or repeats a key."""
    try:
        root = yaml.compose(text := _text(path))
        yaml.full_load(text)
    except OSError as error:
        raise InputError(f"cannot read the config {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(
            f"the config {path} is not UTF-8 text: save it as UTF-8"
        ) from error
    except yaml.MarkedYAMLError as error:
        raise InputError(_explain(path, text, error)) from error
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"the config {path} is not YAML: {cause}") from error
    if not isinstance(root, yaml.MappingNode):
        raise InputError(
            f"the config {path} must hold keys and values, such as `splits: 10`"
        )
    _refuse_repeated_keys(path, root)


def check_config_value(key: str, value: str) -> None:
    """Refuse a `key=value` of the command line whose list or map is faulty."""
    try:
        if value.startswith(("[", "{")):
            _refuse_repeated_keys(f"--config {key}", yaml.compose(value))
    except yaml.MarkedYAMLError as error:
        raise InputError(f"--config {key}={value}: {error.problem}") from error


def _explain(path: str | Path, text: str, error: yaml.MarkedYAMLError) -> str:
    number = error.problem_mark.line if error.problem_mark else 0
    line = [*text.splitlines(), ""][number]
    if "\t" in line:
        remedy = "indent with spaces, not tabs"
    elif "\\" in line:
        remedy = "write a path with forward slashes, or in single quotes"
    else:
        remedy = (
            "check the indentation, and put text with a colon or a bracket in quotes"
        )
    return (
        f"{path}, line {number + 1} ({line.strip()[:60]!r}): {error.problem}; {remedy}"
    )


def _refuse_repeated_keys(path: str | Path, node: yaml.Node) -> None:
    """Refuse a repeated key, of which YAML would keep only the last value."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(path, item)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            if (name := str(key.value)) in lines and name != "<<":
                raise InputError(
                    f"{path}, line {key.start_mark.line + 1}: the key {name!r} repeats "
                    f"that of line {lines[name]}; remove one, or start a new entry "
                    "with a dash"
                )
            lines[name] = key.start_mark.line + 1
            _refuse_repeated_keys(path, value)


def as_written(
    config: Any, paths: Iterable[str | Path], settings: Iterable[str] = ()
) -> Any:
    """Give the config with its numerals spelled as the user wrote them.

    YAML reads 030 as 24, and 1.10 as 1.1.
    """
    for path in paths:
        config = _restored(config, yaml.compose(_text(path)))
    for key, _, value in (setting.partition("=") for setting in settings):
        if isinstance(config.get(key), int | float) and _RESPELLED.fullmatch(value):
            config = {**config, key: value}
    return config


def _restored(value: Any, node: yaml.Node | None) -> Any:
    if isinstance(node, yaml.MappingNode) and isinstance(value, dict):
        SafeConstructor().flatten_mapping(node)
        written = {_parsed(key): (key, item) for key, item in node.value}
        pairs = ((pair, written.get(pair[0], (None, None))) for pair in value.items())
        return dict(tuple(map(_restored, pair, nodes)) for pair, nodes in pairs)
    if isinstance(node, yaml.SequenceNode) and isinstance(value, list):
        return (
            list(map(_restored, value, node.value))
            if len(value) == len(node.value)
            else value
        )
    # A value that a later file or --config replaced is no longer this node's.
    if isinstance(node, yaml.ScalarNode) and _parsed(node) == value:
        return node.value if _RESPELLED.fullmatch(node.value) else value
    return value


def _parsed(node: yaml.Node) -> Any:
    return SafeConstructor().construct_object(node)


def _text(path: str | Path) -> str:
    text = Path(path).read_text(encoding="utf-8")
    # JSON is YAML too, but for the tabs that may indent it.
    return text.expandtabs() if text.lstrip().startswith("{") else text
