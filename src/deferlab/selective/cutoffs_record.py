"""The record under which cut-offs are stored, and the ID that is made from it.

A stored ID is a digest of these keys in this order, so none may be renamed or moved, or
every stored file would read as edited. A new key goes last, and is None wherever an
earlier release would not have written it.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deferlab.files import patients_file
from deferlab.files.outcomes import OutcomeDefinition
from deferlab.files.replacing import keep_if_different
from deferlab.rows import KnownRows, short_digest
from deferlab.selective.origin import Origin
from deferlab.selective.verdicts import Verdict
from deferlab.storage import as_json, write_bytes

FORMAT_VERSION = 3


@dataclass(frozen=True, kw_only=True)
class StoredCutoffs:
    """The fields of `Cutoffs` and of its parts, side by side as a file has them."""

    low: float | None
    high: float | None
    missed: float | None = None
    false_alarm: float | None = None
    confidence: float | None = None
    positives: int = 0
    negatives: int = 0
    patients: int = 0
    reviewed: float = 0.0
    # It repeats `origin.is_pooled`, but format version 1 has no origin.
    approximate: bool = False
    cleared: float | None = None
    flagged: float | None = None
    origin: Origin | None = None
    rows: KnownRows | None = None
    grouped: bool = False
    doubts: tuple[str, ...] = ()
    by: str | None = None
    levels: "dict[str, StoredCutoffs] | None" = None
    budget: tuple[float, float] | None = None
    classes: dict[str, int] | None = None
    summed: tuple[str, ...] | None = None
    small_levels: int | None = None
    verdicts: dict[str, Verdict] | None = None
    outcome: OutcomeDefinition | None = None
    effective_patients: int | None = None

    @property
    def id(self) -> str:
        """A digest of all that the promise rests on, which is not the cohort's name."""
        record = self._plain_values()
        if record["origin"]:
            del record["origin"]["cohort"]
        rows_digest = self.rows and self.rows.digest
        return short_digest(json.dumps([_without_nulls(record), rows_digest]).encode())

    def as_record(self) -> dict[str, Any]:
        """Give what a file holds: unrounded values, and nothing for each patient."""
        return {
            "format_version": FORMAT_VERSION,
            "id": self.id,
            **self._plain_values(),
            "rows": patients_file.public_record(self.rows),
        }

    def write(self, path: Path, *, source: str) -> Path | None:
        """Write the file, and beside it the private file that recognises the rows.

        If that replaces another file, keep a copy of the other, and give its path.
        """
        content = as_json({"source": source, **self.as_record()}).encode()
        if earlier := keep_if_different(path, content, suffix=".json"):
            patients_file.copy_patients(path, earlier)
        patients_file.write_patients(path, [self.rows])
        write_bytes(content, path)
        return earlier

    def _plain_values(self) -> dict[str, Any]:
        levels = None
        if self.levels is not None:
            levels = {name: pair._plain_values() for name, pair in self.levels.items()}
        return {
            "low": self.low,
            "high": self.high,
            "missed": self.missed,
            "false_alarm": self.false_alarm,
            "confidence": self.confidence,
            "positives": self.positives,
            "negatives": self.negatives,
            "patients": self.patients,
            "reviewed": self.reviewed,
            "approximate": self.approximate,
            "cleared": self.cleared,
            "flagged": self.flagged,
            "origin": self.origin and _origin_record(self.origin),
            "grouped": self.grouped,
            "doubts": self.doubts,
            "by": self.by,
            "levels": levels,
            "budget": self.budget,
            "classes": self.classes,
            "summed": self.summed,
            "small_levels": self.small_levels,
            "verdicts": self.verdicts,
            "outcome": self.outcome and self.outcome.as_record(),
            "effective_patients": self.effective_patients,
        }


def _origin_record(origin: Origin) -> dict[str, Any]:
    return {
        "column": origin.column,
        "cohort": origin.cohort,
        "model": origin.model,
        "run": origin.run,
        "is_pooled": origin.is_pooled,
        "censored": origin.censored,
        "censoring": origin.censoring and origin.censoring.as_record(),
    }


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {
        key: _without_nulls(each) for key, each in value.items() if each is not None
    }
