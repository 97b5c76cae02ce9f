"""A cohort's entry in the config: where its table is, and what each column is for."""

import hashlib
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from deferlab.config import types
from deferlab.config.neural import Widths
from deferlab.config.types import (
    NUMBER,
    WHOLE,
    ConfigSection,
    Count,
    Distinct,
    Share,
    Text,
)

HELD_BACK = 0.33
_FOR_ALL = TypeAdapter(types.Codes)
_BY_COLUMN = TypeAdapter(dict[Text, types.Codes])


def _missing_codes(value: Any) -> Any:
    return (_BY_COLUMN if isinstance(value, dict) else _FOR_ALL).validate_python(value)


MissingCodes = Annotated[
    Any,
    PlainValidator(
        _missing_codes, json_schema_input_type=types.Codes | dict[str, types.Codes]
    ),
]


class Adni(ConfigSection):
    """A licence holder's four exports, and the rules for who is in the cohort."""

    export: Text
    """The file of ages, clinical scores and genotypes."""
    dxsum: Text
    """The file of diagnoses."""
    ptdemog: Text
    """The file of sex and education."""
    adas: Text
    """The file of ADAS scores."""
    follow_up: Annotated[int, Field(ge=1, le=36), WHOLE] = 36
    """The month to which a subject must be followed to count as negative."""
    keep_reverters: types.Flag = False
    """Whether to keep the subjects whose diagnosis returns to normal."""
    visit_column: Text = "VISCODE2"
    """The column of visit codes in the file of diagnoses."""


class External(ConfigSection):
    """Rows that no training sees: a second file, or the rows with some values in a
    column.
    """

    file: Text | None = None
    """A second file, with the same columns as the cohort."""
    sheet: Text | None = None
    """The sheet of that file, if it is a workbook."""
    encoding: Text | None = None
    """The encoding of that file, if it is not Unicode."""
    column: Text | None = None
    """In place of a file, the column that marks the external rows. It is then not a
    feature.
    """
    values: types.Labels = Field(default_factory=list)
    """The values of that column that make a row external."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        by_rows = bool(self.column or self.values)
        by_file = bool(self.file or self.sheet or self.encoding)
        if by_rows == by_file or not (self.file or (self.column and self.values)):
            raise ValueError("give either a file, or both `column` and `values`")
        return self


class Limits(ConfigSection):
    """What the fitted model's cut-offs must keep, and the share held back to set
    them.
    """

    missed: Share | None = None
    """The largest share of the positives that may be cleared."""
    false_alarm: Share | None = None
    """The largest share of the negatives that may be flagged."""
    confidence: Share = 0.95
    """The probability with which all the limits must hold."""
    share: Share = HELD_BACK
    """The share of the patients who are held back to set the cut-offs."""
    by: Text | None = None
    """A column of subgroups. The limits then hold in each subgroup."""

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.missed is None and self.false_alarm is None:
            raise ValueError("give `missed`, `false_alarm`, or both")
        return self


class ImageFiles(ConfigSection):
    """A column of file names, whose images a frozen ResNet turns into the features."""

    column: Text
    """The column with each image's file name."""
    folder: Text = "."
    """The folder that holds the images."""
    side: Annotated[int, Field(ge=32, le=1024), WHOLE] = 128
    """The side of the square to which each image is stretched, in pixels."""
    backbone: Literal["resnet18", "resnet50"] = "resnet18"
    """The frozen network that turns an image into 512 or 2,048 features."""


class Head(ConfigSection):
    """A network in place of the ensemble.

    Its other settings are those of `neural.retina`.
    """

    posterior: Literal["dropout", "low_rank", "ensemble"] = "dropout"
    """How the network's members are made to differ."""
    hidden: Widths | None = None
    """The widths of the hidden layers. With null, they are those of `neural.retina`
    for `low_rank`, and else those of `neural.dense`.
    """
    rank: Count | None = None
    """The rank of the weight matrices of `low_rank`. With null, it is that of
    `neural.retina`.
    """
    epochs: Count | None = None
    """The passes over the training data. The default is taken as for `hidden`."""
    kl_weight: Annotated[float, Field(ge=0), NUMBER] = 1
    """The weight of the KL term in the loss of `low_rank`."""
    class_weight: Literal["balanced"] | None = None
    """With `balanced`, every class counts alike in training, so the probabilities
    need no scaling by prevalence.
    """
    noise: Distinct[Share] | None = None
    """The shares of the training labels to redraw. Each trains five more networks."""

    @model_validator(mode="after")
    def _only_low_rank_has_a_rank(self) -> Self:
        if self.rank and self.posterior != "low_rank":
            raise ValueError("`rank` needs `posterior: low_rank`")
        return self


def _file_or_keys(value: Any) -> Any:
    return {"file": value} if isinstance(value, str) else value


class Cohort(ConfigSection):
    """A table of patients, and what each of its columns is for."""

    name: Text
    """The cohort's name in the report. Its files take the name's letters and digits."""
    description: types.Prose = ""
    """A line about the cohort, for the report."""

    file: Text | None = None
    """The table, as a path from the folder that you run in."""
    sheet: Text | None = None
    """The workbook's sheet, if several have the columns."""
    encoding: Text | None = None
    """The encoding of a text file that is not Unicode."""
    survset: Text | None = None
    """In place of `file`, the name of a cohort in the SurvSet package."""
    adni: Adni | None = None
    """In place of `file`, four exports from ADNI."""

    outcome: Text | None = None
    """The column of outcomes."""
    time: Text | None = None
    """In place of `outcome`, the column of follow-up times. It needs `event` and
    `horizon`.
    """
    event: Text | None = None
    """The column that says how follow-up ended."""
    horizon: types.Horizons = Field(default_factory=list)
    """The time by which an event counts. Several horizons make several classes."""
    positive: types.Labels = Field(default_factory=list)
    """The labels that mean the outcome. 1, yes and true need not be named."""
    negative: types.Labels = Field(default_factory=list)
    """The labels that mean no outcome or, with `time`, a censored patient."""
    competing: types.Labels = Field(default_factory=list)
    """The labels of events after which the outcome cannot happen."""
    # None means `draw`, unless an archive that is being read says otherwise.
    censored: Literal["draw", "drop"] | None = None
    """`draw` keeps a fair sample of the patients, and is the default. `drop` leaves
    out only the censored, which inflates every risk.
    """
    critical: types.Labels = Field(default_factory=list)
    """The classes that must not be missed. The cohort then gets the analysis by
    class. It cannot have `tau`, `by` or `limits`, nor, beside `outcome`, `positive`
    or `negative`.
    """
    tau: Share | None = None
    """The threshold. With null, it is the prevalence."""

    id: Text | None = None
    """The column of IDs."""
    group: Text | None = None
    """The column that says whose row it is, if a patient can have several rows."""
    drop: list[Text] = Field(default_factory=list)
    """The columns that are not features."""
    keep: list[Text] = Field(default_factory=list)
    """The columns to use although they look like an ID, a date or the outcome."""
    categorical: list[Text] = Field(default_factory=list)
    """The columns whose numbers are categories."""
    missing: MissingCodes = Field(default_factory=list)
    """The values that mean unknown, as a list for all columns or as a map by column."""

    images: ImageFiles | None = None
    """Takes the features from an image for each row."""
    network: Head | None = None
    """Trains a neural network in place of the ensemble."""

    limits: Limits | None = None
    """The limits that the fitted model's cut-offs must keep."""
    by: types.ColumnNames = Field(default_factory=list)
    """The columns of subgroups to report by. They stay features unless they are
    under `drop`.
    """
    external: Annotated[
        External | None,
        BeforeValidator(_file_or_keys, json_schema_input_type=str | External | None),
    ] = None
    """Patients whom no training sees, as a file's path or a map. They test the
    fitted model or, with `network`, are the shifted cases. Beside `critical` or
    `images`, this needs `network`.
    """

    # Set by an archive from a release with fewer checks, whose rows must be read as
    # they were.
    from_earlier_archive: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        for keys in (("file", "survset", "adni"), ("outcome", "time", "adni")):
            if len(self._given(*keys)) != 1:
                raise ValueError(f"give exactly one of the keys {', '.join(keys)}")
        if len(self._given("time", "event", "horizon")) not in (0, 3):
            raise ValueError("the keys time, event and horizon are needed together")
        if self.competing and not self.time:
            raise ValueError("`competing` needs the keys time, event and horizon")
        if len(self.horizon) > 1 and not self.is_studied_by_class:
            raise ValueError(
                "several horizons make several classes, so `critical` is needed too"
            )
        unused = (
            self._given("tau", "positive", "negative")
            if self.outcome
            else self._given("tau")
        )
        unused += self._given("limits", "by")
        if self.critical and unused:
            raise ValueError(
                f"`critical` keeps every class, so it cannot go with `{unused[0]}`"
            )
        if self.network and (unused := self._given("tau", "limits", "by")):
            raise ValueError(
                f"`network` makes the per-class page, which has no `{unused[0]}`"
            )
        kept = set(map(str.casefold, self.keep))
        dropped = set(map(str.casefold, self.drop))
        if both := kept & dropped:
            raise ValueError(f"{both.pop()!r} is under both `keep` and `drop`")
        if self.images and self.limits:
            raise ValueError("`limits` needs a fitted model, and `images` has none")
        if (
            self.external
            and not self.network
            and (other := self._given("critical", "images"))
        ):
            raise ValueError(f"with `{other[0]}`, `external` needs `network` too")
        return self

    @property
    def is_studied_by_class(self) -> bool:
        """Whether it gets the analysis of Toure and Stephens, in place of the binary
        study.
        """
        return bool(self.critical or self.network)

    @property
    def keeps_every_class(self) -> bool:
        """Whether each value of its `outcome` is a class of its own."""
        return self.is_studied_by_class and not self._given(
            "time", "positive", "negative"
        )

    @property
    def stem(self) -> str:
        """The name, made safe for paths and shells.

        >>> Cohort(name="<b>_50% $x$", file="a.csv", outcome="died").stem
        'b_50_x'
        """
        stem = "_".join(re.findall(r"[A-Za-z0-9][A-Za-z0-9-]*", self.name))[:100]
        return stem or "cohort_" + hashlib.sha256(self.name.encode()).hexdigest()[:8]

    @property
    def definition(self) -> dict[str, Any]:
        """The keys that are set, as a job is given them and as an archive stores
        them.
        """
        # An archive's cohort that lacks this key is of an earlier release.
        return self.model_dump(exclude_defaults=True) | {
            "censored": self.censored or "draw"
        }

    @classmethod
    def from_archive(cls, definition: Mapping[str, Any]) -> Self:
        """Read the definition that an archive stores.

        Earlier releases dropped the censored.
        """
        earlier = {"censored": "drop", "from_earlier_archive": True}
        return cls.model_validate(
            {**definition, **({} if "censored" in definition else earlier)}
        )

    @property
    def files(self) -> list[str]:
        """The files that hold the cohort."""
        if self.adni:
            return [
                self.adni.export,
                self.adni.dxsum,
                self.adni.ptdemog,
                self.adni.adas,
            ]
        return [self.file] if self.file else []

    @property
    def external_files(self) -> list[str]:
        """The file of external rows, if there is one."""
        return [self.external.file] if self.external and self.external.file else []

    @property
    def subgroup_columns(self) -> list[str]:
        """The columns that results are reported by, with that of the limits first."""
        limited = [self.limits.by] if self.limits and self.limits.by else []
        return [
            *limited,
            *(name for name in self.by if name.lower() not in map(str.lower, limited)),
        ]

    @property
    def roles(self) -> list[str]:
        """The columns that have a role, and so are not features."""
        keys = self._given("outcome", "time", "event", "id", "group")
        return [getattr(self, key) for key in keys]

    def _given(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, key)]
