"""Write the pages on the commands and on the config's keys, from the code."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import yaml
from typer.core import TyperArgument, TyperCommand, TyperOption
from typer.main import get_command

from deferlab.cli import app
from deferlab.config.schema import json_schema
from deferlab.launch.run import HELP
from deferlab.locations import WORKFLOW

Schema = Mapping[str, Any]

NOTICE = "<!-- Written by `make reference`. To change it, change the code. -->"
TYPES = {
    "string": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "true or false",
    "object": "map",
}
LONGEST_DEFAULT = 90


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """Write a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def commands_page() -> str:
    """Give the page that has each command's flags."""
    parts = [
        NOTICE,
        "# Commands",
        "This page has what `deferlab COMMAND --help` prints. A command that refuses "
        "its input prints one line that names the cause, and exits with 1.",
    ]
    for name, command in get_command(app).commands.items():
        parts.append(f"## deferlab {name}")
        parts += [f"```text\n{HELP}\n```"] if name == "run" else described(command)
    return "\n\n".join(parts) + "\n"


def described(command: TyperCommand) -> list[str]:
    """Give a command's description, and the table of its arguments and flags."""
    rows = [
        [flag_name(flag), flag_default(flag), flag.help.replace("*", r"\*")]
        for flag in command.params
    ]
    return [command.help, table(["Argument", "Default", "Meaning"], rows)]


def flag_name(flag: TyperArgument | TyperOption) -> str:
    """Write a flag as it is typed, and an argument in capitals."""
    name = flag.opts[0]
    return f"`{name.upper() if isinstance(flag, TyperArgument) else name}`"


def flag_default(flag: TyperArgument | TyperOption) -> str:
    """Say what holds if the flag is left out."""
    if flag.required:
        return "required"
    if isinstance(flag.show_default, str):
        return flag.show_default
    if flag.default is False:
        return "off"
    return "" if flag.default is None else str(flag.default)


class ConfigPage:
    """The page of the config's keys, with a section for each kind of map."""

    def __init__(self) -> None:
        self.schema = json_schema()
        # The heading of each kind of map, which is the first key that holds one.
        self.headings: dict[str, str] = {}

    def text(self) -> str:
        """Give the page."""
        defaults = yaml.safe_load((WORKFLOW / "config/defaults.yaml").read_text())
        parts = [
            NOTICE,
            "# Config keys",
            "[Writing a config](../config/README.md) says how to set these keys. The "
            "defaults here are those of the preset `paper`, and the other presets "
            "change some of them.",
            *self.sections("", self.schema, defaults),
        ]
        return "\n\n".join(parts) + "\n"

    def sections(self, path: str, schema: Schema, defaults: Any) -> Iterator[str]:
        """Yield a map's table, and then those of the maps that first appear in it."""
        inner = []
        for key, value in schema["properties"].items():
            for kind in kinds_of_map(value):
                if kind not in self.headings:
                    self.headings[kind] = f"{path}.{key}".lstrip(".")
                    inner.append((kind, defaults.get(key) if "$ref" in value else {}))
        rows = [
            [
                f"`{key}`",
                self.type_of(value),
                key_default(key, schema, defaults),
                value["description"],
            ]
            for key, value in schema["properties"].items()
        ]
        yield f"## {path or 'The top level'}"
        yield schema["description"].split("\n\n")[0].replace("\n", " ")
        yield table(["Key", "Type", "Default", "Meaning"], rows)
        for kind, own_defaults in inner:
            own = self.schema["$defs"][kind]
            yield from self.sections(self.headings[kind], own, own_defaults)

    def type_of(self, value: Schema) -> str:
        """Say in words what a key may hold."""
        if "$ref" in value:
            heading = self.headings[kinds_of_map(value)[0]]
            return f"[map](#{heading.replace('.', '')})"
        if "anyOf" in value:
            choices = [each for each in value["anyOf"] if each.get("type") != "null"]
            has_list = any(each.get("type") == "array" for each in choices)
            if has_list and len(choices) > 1:
                return "one value, or several"
            return " or ".join(dict.fromkeys(map(self.type_of, choices)))
        if "enum" in value or "const" in value:
            words = value.get("enum") or [value["const"]]
            return ", ".join(f"`{word}`" for word in words)
        if value["type"] == "array":
            return f"list ({self.type_of(value['items'])})"
        return TYPES[value["type"]]


def kinds_of_map(value: Any) -> list[str]:
    """Name the kinds of map that a key can hold, at any depth of its type."""
    if isinstance(value, list):
        return [kind for each in value for kind in kinds_of_map(each)]
    if not isinstance(value, dict):
        return []
    if "$ref" in value:
        return [value["$ref"].rpartition("/")[2]]
    return kinds_of_map(list(value.values()))


def key_default(key: str, schema: Schema, defaults: Mapping[str, Any]) -> str:
    """Give a key's default, from defaults.yaml or else from the schema."""
    if key in defaults:
        value = defaults[key]
    elif key in schema.get("required", []):
        return "required"
    else:
        value = schema["properties"][key].get("default", [])
    written = json.dumps(value).replace('"', "")
    if len(written) > LONGEST_DEFAULT or "://" in written:
        return "[in the file](../config/defaults.yaml)"
    return f"`{written}`" if written else ""


def pages() -> dict[str, str]:
    """Give each generated page by its path."""
    return {"docs/commands.md": commands_page(), "docs/config.md": ConfigPage().text()}


if __name__ == "__main__":
    for path, text in pages().items():
        (WORKFLOW / path).write_text(text)
