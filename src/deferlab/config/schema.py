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
    """The numbers of patients."""
    prior: Distinct[Share]
    """The prevalences, which are the shares of the patients who are positive."""
    d: Distinct[Annotated[float, Field(ge=0, le=100), NUMBER]]
    """The separations of the two classes. A larger one is easier to learn."""


class Search(ConfigSection):
    """The random search for each member's settings."""

    candidates: Count
    """How many random settings are tried."""
    folds: types.Several
    """The folds of the cross-validation that scores each candidate."""
    repeats: Count
    """How many times that cross-validation is repeated."""
    seed: types.Seed
    """The seed of the search."""
    score: Literal["continuous", "hard"]
    """Whether average precision is taken of `continuous` scores, or of `hard`
    predictions of 0 and 1.
    """


class Distribution(ConfigSection):
    """A distribution from which one setting of a learner is drawn."""

    range: Annotated[list[types.Whole], Field(min_length=2, max_length=3)] | None = None
    """Whole numbers, as start, stop and an optional step. The stop is left out."""
    uniform: Annotated[list[types.Number], Field(min_length=2, max_length=2)] | None = (
        None
    )
    """Any number from a low to a high bound."""
    loguniform: (
        Annotated[list[types.Positive], Field(min_length=2, max_length=2)] | None
    ) = None
    """Any number from a low to a high bound, uniform in its logarithm."""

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
    """The method's name in the CSV files, and for the key `reference`."""
    score: Text
    """One of `h_total`, `h_tau`, `margin`, `random`, `variance`, `c_sum` and
    `n_predictions`, or your own function as `module:function`.
    """
    class_conditioned: types.Flag = False
    """Whether to defer the same share of each predicted class."""
    label: Text | None = None
    """The method's name in figures and reports."""


class PerClass(ConfigSection):
    """The experiments of Toure and Stephens, on clinical tables."""

    cohort: Cohort
    """The cohort on which deferral is tried. It must name `critical` classes."""
    seeds: types.Several
    """How many times the experiments on shift and on label noise are repeated."""
    splits_per_seed: Count
    """How many splits each of those repeats trains on."""
    noise: Distinct[Share]
    """The shares of the training labels to redraw at random."""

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
    """The figures' width in millimetres. With null, each has its own."""
    footer: types.Flag
    """Whether each figure has a line that says how it was made."""


class Stress(ConfigSection):
    """The factors that the study `stress` tries, one axis at a time."""

    threshold: Factors
    """The factors on the odds of the threshold."""
    prevalence: Factors
    """The factors on the odds of being positive."""
    slope: Factors
    """The factors on the log-odds of each probability."""


class Verify(ConfigSection):
    """Which archived members the target `verify` trains again."""

    members: Count
    """How many members of each learner are trained again."""
    seed: types.Seed
    """The seed that picks them."""


class Config(ConfigSection):
    """The config of the deferlab workflow."""

    format_version: Count
    """The version of the config's format."""
    preset: Text
    """The set of values to start from: `quick`, `paper`, `as_published` or `smoke`."""
    engine: Literal["fast", "stock"]
    """Whether to train with deferlab's compiled learners, or with `stock`
    scikit-learn and XGBoost.
    """
    fan_out: Literal["member", "model", "dataset", "row"]
    """What one training job trains. A `row` is the synthetic data sets of one size
    and prevalence. It changes no prediction.
    """
    only: types.Words
    """The data sets, learners and splits to run or to force, each of which may be a
    pattern. With none, all are run.
    """
    threads: Count
    """The most cores that one training job may use, unless `fan_out` is `member`."""
    predictions: Literal["train", "archive"]
    """Whether to train the members, or to read their stored predictions."""
    archive: Text | None
    """The folder of stored predictions. With null, it is the shipped one."""
    results: types.Folder | None
    """The folder to write to. With null, it is `results/<preset>`, or
    `results/<preset>-archive` for stored predictions.
    """
    container: Text
    """The image for Snakemake's `--sdm apptainer`."""

    grid: Grid
    """The synthetic data sets, which are every combination of three lists."""
    generator: types.Reference | None
    """Your own function that draws each synthetic data set, as `module:function`."""
    replicates: Annotated[int, Field(ge=1, le=MAX_REPLICATES), WHOLE]
    """How many times each synthetic data set is drawn, and each cohort trained."""
    cohorts: list[Cohort]
    """The tables of real patients to study."""

    seed: types.Seed
    """Any value but 0 draws other synthetic data, splits, searches and models. It
    needs training, and does not affect the target `neural`.
    """
    splits: Annotated[int, Field(ge=1, le=MAX_SPLITS), WHOLE]
    """The number of splits into 80% for training and 20% for testing. The first 30
    have the authors' seeds.
    """
    learners: dict[types.Name, types.Reference]
    """Your own scikit-learn classifiers, each as `name: module:object`."""
    models: Distinct[types.Name]
    """The learners to train: any of the five built in, and of your own."""
    calibration_folds: types.Several
    """The folds in which each member is calibrated. Their predictions are averaged."""
    model_seed: types.Seed
    """The seed of every learner."""
    search: Search
    """How each member's settings are searched for."""
    spaces: dict[types.Name, dict[Text, Setting]]
    """A map from each learner to its settings. A setting is a value, a list to
    choose from, or a distribution.
    """

    round_probabilities: Annotated[Count | None, NUMBER]
    """The decimals to which the members' probabilities are rounded before pooling.
    With null, they are not rounded.
    """
    methods: list[AddedMethod]
    """Ways to defer that are added to the paper's six."""
    reference: types.Name
    """The method that the report leads with, and that Table S1 tests against."""
    rates: Annotated[
        Distinct[Annotated[float, Field(ge=0, le=1), NUMBER]], Field(min_length=2)
    ]
    """The shares of the patients that are deferred. They must include 0."""
    headline_rate: Share
    """The share deferred in the main finding and in Figs 3 and 4. The curves mark
    it in grey.
    """
    resamples: Annotated[int, Field(ge=1, le=MAX_RESAMPLES), WHOLE]
    """The number of bootstrap resamples."""
    bootstrap_seed: types.Seed
    """The seed of the bootstrap."""
    point_estimate: Literal["full_sample", "bootstrap_mean"]
    """Which estimate Tables 2 and D3 show."""
    asymmetry_bins: Literal["deciles", "fixed_width"]
    """How the asymmetry test groups the patients. The authors' code has
    `fixed_width`.
    """
    exhibits: Exhibits
    """How the figures are drawn."""
    stress: Stress
    """What the stress study changes. Each factor lies between 0.01 and 100."""

    per_class: PerClass
    """The experiments of Toure and Stephens on clinical tables."""
    neural: Neural
    """The experiments of Toure and Stephens on images."""
    verify: Verify
    """Which stored members the target `verify` trains again."""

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
    for section in (schema, *schema["$defs"].values()):
        for key in section["properties"].values():
            # An editor would show a docstring's line breaks.
            key["description"] = " ".join(key["description"].split())
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
