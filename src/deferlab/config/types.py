"""The types of the config's values.

YAML reads `1e-3` as text, and `--config` does so with everything inside brackets. So a
key that holds a number takes one from text, while a name or a label stays text: `007`
is not 7.
"""

import re
from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
)

from deferlab.checks import share

_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORDS = {"true": True, "false": False, "null": None}


class ConfigSection(BaseModel):
    """A map of the config, which refuses an unknown key and a value of the wrong
    type.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        # They reach the schema, and from there editors and the manual.
        use_attribute_docstrings=True,
    )


def from_text(value: Any) -> Any:
    """Read a number, a truth or a null that came as text. Other text stays as it is.

    >>> from_text(["1e-3", "7", "True", "null", "rbf"])
    [0.001, 7, True, None, 'rbf']
    """
    if isinstance(value, list | tuple):
        return [from_text(item) for item in value]
    if not isinstance(value, str):
        return value
    if _NUMBER.fullmatch(value):
        return (
            int(value)
            if value.lstrip("+-").replace("_", "").isdigit()
            else float(value)
        )
    return _WORDS.get(value.lower(), value)


def _whole(value: Any) -> Any:
    number = from_text(value)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("YAML reads this word as true or false: put it in quotes")
    return str(value) if isinstance(value, int | float | date) else value


def _label(value: Any) -> str | bool:
    """True and false stay what they are, since YAML turns `yes` into true."""
    if isinstance(word := from_text(value), bool):
        return word
    if not isinstance(value, str | int | float):
        raise ValueError(f"{value!r} is not a label")
    return value if isinstance(value, str) else str(_whole(value))


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_words(value: Any) -> Any:
    """Outside a list, commas divide the words."""
    if isinstance(value, str):
        return [word.strip() for word in value.split(",") if word.strip()]
    return [] if value is None else list(_as_list(value))


def _distinct(values: Sequence[Any]) -> Sequence[Any]:
    if repeated := [
        value for place, value in enumerate(values) if value in values[:place]
    ]:
        raise ValueError(f"{repeated[0]!r} is listed twice")
    return values


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r} is not {expected}")
        return text

    return AfterValidator(check)


WHOLE = BeforeValidator(_whole)
NUMBER = BeforeValidator(from_text)

Whole = Annotated[int, WHOLE]
Count = Annotated[int, Field(ge=1), WHOLE]
Several = Annotated[int, Field(ge=2), WHOLE]
Seed = Annotated[int, Field(ge=0, lt=2**32), WHOLE]
Number = Annotated[float, NUMBER]
Positive = Annotated[float, Field(gt=0), NUMBER]
Share = Annotated[
    float, Field(gt=0, lt=1), AfterValidator(partial(share, name="it")), NUMBER
]
Flag = Annotated[bool, BeforeValidator(from_text)]

Prose = Annotated[str, BeforeValidator(_text)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Name = Annotated[
    Text, _matching(r"[A-Za-z0-9][A-Za-z0-9_-]*", "a name of letters, digits and _")
]
Folder = Annotated[Text, _matching(r"[^{}]+", "a path without braces")]
Reference = Annotated[
    Text, _matching(r"\w[\w.]*:\w[\w.]*", "of the form 'module:name'")
]

Item = TypeVar("Item")
Distinct = Annotated[list[Item], Field(min_length=1), AfterValidator(_distinct)]

_Scalar = str | float | bool
Label = Annotated[str | bool, PlainValidator(_label, json_schema_input_type=_Scalar)]
# One label needs no brackets, and neither does one column or one horizon.
Codes = Annotated[
    list[Label],
    BeforeValidator(_as_list, json_schema_input_type=_Scalar | list[_Scalar]),
]
Labels = Annotated[Codes, Field(min_length=1)]
ColumnNames = Annotated[
    list[Text], BeforeValidator(_as_list, json_schema_input_type=str | list[str])
]
Horizons = Annotated[
    Distinct[Positive],
    BeforeValidator(_as_list, json_schema_input_type=float | list[float]),
]
Words = Annotated[
    list[Text],
    BeforeValidator(_as_words, json_schema_input_type=str | int | list[str | int]),
]
