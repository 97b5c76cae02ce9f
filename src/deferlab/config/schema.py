"""The keys of the config, and their types. The defaults are in config/defaults.yaml."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, field_validator, model_validator

from deferlab.checks import MAX_RESAMPLES
from deferlab.config import types
from deferlab.config.cohort import Cohort
from deferlab.config.neural import Dense, Downloads, Network, Neural
from deferlab.config.types import (
    NUMBER,
    WHOLE,
    ConfigSection,
    Count,
    Distinct,
    Share,
    Text,
    from_text,
)

MAX_SPLITS = 10_000
MAX_REPLICATES = 1_000

Factors = Distinct[Annotated[float, Field(ge=0.01, le=100), NUMBER]]


class Grid(ConfigSection):
    """The synthetic conditions, which are every combination of these values."""

    n: Distinct[Annotated[int, Field(ge=10, le=100_000), WHOLE]]
    prior: Distinct[Share]
    d: Distinct[Annotated[float, Field(ge=0, le=100), NUMBER]]


class Search(ConfigSection):
    """The random search for each member's settings."""

    candidates: Count
    folds: types.Several
    repeats: Count
    seed: types.Seed
    score: Literal["continuous", "hard"]


class Distribution(ConfigSection):
    """What a setting is drawn from. A range stops short of its upper bound."""

    range: Annotated[list[types.Whole], Field(min_length=2, max_length=3)] | None = None
    uniform: Annotated[list[types.Number], Field(min_length=2, max_length=2)] | None = (
        None
    )
    loguniform: (
        Annotated[list[types.Positive], Field(min_length=2, max_length=2)] | None
    ) = None

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        given = self.model_dump(exclude_none=True)
        if len(given) != 1:
            raise ValueError("give exactly one of range, uniform and loguniform")
        ((low, high, *step),) = given.values()
        if low >= high or min(step, default=1) < 1:
            raise ValueError(f"{given} is empty")
        return self


def _setting(value: Any) -> Any:
    """A value, a list to choose from, or a distribution."""
    if isinstance(value, dict):
        return Distribution.model_validate(value).model_dump(exclude_none=True)
    if value == []:
        raise ValueError("the list to choose from is empty")
    return _choice(value)


def _choice(value: Any) -> Any:
    if isinstance(value, list):
        return [_choice(item) for item in value]
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"{value!r} is not a number, a word or a list")
    return (
        str(value)
        if isinstance(value, float) and not math.isfinite(value)
        else from_text(value)
    )


_Setting = Distribution | list[Any] | str | float | bool | None
Setting = Annotated[Any, PlainValidator(_setting, json_schema_input_type=_Setting)]


class AddedMethod(ConfigSection):
    """A way to defer, besides the paper's six."""

    name: types.Name
    score: Text
    class_conditioned: types.Flag = False
    label: Text | None = None


class PerClass(ConfigSection):
    """The second paper's experiments on clinical tables."""

    cohort: Cohort
    seeds: types.Several
    splits_per_seed: Count
    noise: Distinct[Share]

    @field_validator("cohort")
    @classmethod
    def _has_critical_classes(cls, cohort: Cohort) -> Cohort:
        if not cohort.critical:
            raise ValueError("it must name its `critical` classes")
        if cohort.images or cohort.network:
            raise ValueError("these experiments take neither `images` nor `network`")
        return cohort


class Exhibits(ConfigSection):
    """How figures are drawn. The width is in millimetres."""

    width: Annotated[Annotated[float, Field(ge=50, le=500)] | None, NUMBER]
    footer: types.Flag


class Stress(ConfigSection):
    """The factors that the study `stress` tries, one axis at a time."""

    threshold: Factors
    prevalence: Factors
    slope: Factors


class Verify(ConfigSection):
    """Which archived members the target `verify` trains again."""

    members: Count
    seed: types.Seed


class Config(ConfigSection):
    """The config of the deferlab workflow. config/README.md explains each key."""

    format_version: Count
    preset: Text
    engine: Literal["fast", "stock"]
    fan_out: Literal["member", "model", "dataset", "row"]
    only: types.Words
    threads: Count
    predictions: Literal["train", "archive"]
    archive: Text | None
    results: types.Folder | None
    container: Text

    grid: Grid
    generator: types.Reference | None
    replicates: Annotated[int, Field(ge=1, le=MAX_REPLICATES), WHOLE]
    cohorts: list[Cohort]

    seed: types.Seed
    splits: Annotated[int, Field(ge=1, le=MAX_SPLITS), WHOLE]
    learners: dict[types.Name, types.Reference]
    models: Distinct[types.Name]
    calibration_folds: types.Several
    model_seed: types.Seed
    search: Search
    spaces: dict[types.Name, dict[Text, Setting]]

    round_probabilities: Annotated[Count | None, NUMBER]
    methods: list[AddedMethod]
    reference: types.Name
    rates: Annotated[
        Distinct[Annotated[float, Field(ge=0, le=1), NUMBER]], Field(min_length=2)
    ]
    headline_rate: Share
    resamples: Annotated[int, Field(ge=1, le=MAX_RESAMPLES), WHOLE]
    bootstrap_seed: types.Seed
    point_estimate: Literal["full_sample", "bootstrap_mean"]
    asymmetry_bins: Literal["deciles", "fixed_width"]
    exhibits: Exhibits
    stress: Stress

    per_class: PerClass
    neural: Neural
    verify: Verify

    @field_validator("rates")
    @classmethod
    def _start_at_0(cls, rates: list[float]) -> list[float]:
        if 0 not in rates:
            raise ValueError("they must include 0, where the areas start")
        return rates

    @property
    def results_folder(self) -> str:
        """The folder that the run writes to."""
        if self.results:
            # Snakemake warns of every path that starts with "./".
            path = Path(self.results).expanduser()
            return str(path if path.parts else path.absolute())
        return f"results/{self.preset}" + (
            "-archive" if self.predictions == "archive" else ""
        )

    def training(self) -> dict[str, Any]:
        """Give the keys that decide what the members predict."""
        models = sorted(self.models)
        keys = {"engine", "splits", "calibration_folds", "model_seed", "search"}
        # An archive or a manifest that names no seed has the default.
        keys |= {"seed"} if self.seed else set()
        return self.model_dump(include=keys) | {
            "models": models,
            "spaces": {model: self.spaces.get(model, {}) for model in models},
            "learners": {
                model: self.learners[model]
                for model in models
                if model in self.learners
            },
        }


def json_schema() -> dict[str, Any]:
    """Give the schema by which an editor checks a user's config.

    Such a file may leave out any key that has a default.
    """
    schema = Config.model_json_schema()
    with_defaults = (
        Grid,
        Search,
        Exhibits,
        Stress,
        PerClass,
        Neural,
        Downloads,
        Network,
        Dense,
        Verify,
    )
    for section in (
        schema,
        *(schema["$defs"][each.__name__] for each in with_defaults),
    ):
        del section["required"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
