"""All that `evaluate` was asked, and which of its three forms that is."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from deferlab.assessment.columns import Columns
from deferlab.errors import InputError
from deferlab.files.reading import InputFile


class Form(Enum):
    """What the file holds."""

    # An outcome of two classes, and the positive one's probability.
    TWO_CLASSES = auto()
    # The true class, and a probability for each class.
    MANY_CLASSES = auto()
    # Whether each answer was right, and a confidence in it.
    ANSWERS = auto()


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The file, the roles of its columns, and the other flags."""

    source: InputFile
    columns: Columns
    # Whether the column of outcomes was named by --outcome, and whether by --correct.
    has_outcome: bool
    has_correct: bool
    tau: float | None
    rate: str | None
    cutoffs_file: Path | None
    reviewer: str | None
    aurc: bool
    resamples: int
    seed: int
    out: Path

    @property
    def form(self) -> Form:
        """The form that the flags choose. Flags of several forms are refused."""
        columns = self.columns
        names_classes = bool(columns.classes or columns.critical)
        names_answers = bool(self.has_correct or columns.confidences)
        if self.has_outcome and not names_classes and not names_answers:
            return Form.TWO_CLASSES
        if not self._has_flags_of_two_classes:
            if self.has_outcome and columns.classes and not names_answers:
                return Form.MANY_CLASSES
            has_ranking = bool(columns.confidences or columns.scores)
            if (
                self.has_correct
                and has_ranking
                and not (self.has_outcome or names_classes)
            ):
                return Form.ANSWERS
        raise InputError(
            "give --outcome with --probability, or --outcome with --classes, or "
            "--correct with --confidence or --score. Only the first takes --members, "
            "--tau, --time, --cutoffs and --reviewer"
        )

    @property
    def _has_flags_of_two_classes(self) -> bool:
        columns = self.columns
        of_columns = [columns.probabilities, columns.members]
        of_censoring = [
            columns.outcome.time,
            columns.outcome.horizon,
            columns.outcome.competing,
        ]
        return any(
            [*of_columns, *of_censoring, self.tau, self.cutoffs_file, self.reviewer]
        )
