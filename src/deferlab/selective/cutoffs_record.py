"""The record under which cut-offs are stored, and the ID that is made from it.

A stored ID is a digest of these keys in this order, so none may be renamed or moved, or
every stored file would read as edited. A new key goes last, and is None wherever an
earlier release would not have written it.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deferlab.files import patients_file
from deferlab.files.replacing import keep_if_different
from deferlab.rows import short_digest
from deferlab.selective.origin import Origin
from deferlab.storage import as_json, write_bytes

if TYPE_CHECKING:
    from deferlab.selective.cutoffs import Cutoffs


FORMAT_VERSION = 3


def write_cutoffs(cutoffs: "Cutoffs", source: str, path: Path) -> Path | None:
    """Write the cut-offs, and beside them the private file that recognises their rows.

    If that replaces another file, keep a copy of the other, and give its path.
    """
    content = as_json({"source": source, **stored_record(cutoffs)}).encode()
    if earlier := keep_if_different(path, content, suffix=".json"):
        patients_file.copy_patients(path, earlier)
    patients_file.write_patients(path, [cutoffs.rows])
    write_bytes(content, path)
    return earlier


def stored_record(cutoffs: "Cutoffs") -> dict[str, Any]:
    """Give the cut-offs as they are stored: unrounded, and with nothing for each patient."""
    return {
        "format_version": FORMAT_VERSION,
        "id": cutoffs.id,
        **as_record(cutoffs),
        "rows": patients_file.public_record(cutoffs.rows),
    }


def as_record(cutoffs: "Cutoffs") -> dict[str, Any]:
    """Give the cut-offs as plain values, without the digests of their rows."""
    levels = None
    if cutoffs.levels is not None:
        levels = {name: as_record(pair) for name, pair in cutoffs.levels.items()}
    return {
        "low": cutoffs.low,
        "high": cutoffs.high,
        "missed": cutoffs.missed,
        "false_alarm": cutoffs.false_alarm,
        "confidence": cutoffs.confidence,
        "positives": cutoffs.positives,
        "negatives": cutoffs.negatives,
        "patients": cutoffs.patients,
        "reviewed": cutoffs.reviewed,
        "approximate": cutoffs.approximate,
        "cleared": cutoffs.cleared,
        "flagged": cutoffs.flagged,
        "origin": cutoffs.origin and _origin_record(cutoffs.origin),
        "grouped": cutoffs.grouped,
        "doubts": cutoffs.doubts,
        "by": cutoffs.by,
        "levels": levels,
        "budget": cutoffs.budget,
        "classes": cutoffs.classes,
        "summed": cutoffs.summed,
        "small_levels": cutoffs.small_levels,
        "verdicts": cutoffs.verdicts,
        "outcome": cutoffs.outcome and cutoffs.outcome.as_record(),
        "effective_patients": cutoffs.effective_patients,
    }


def cutoffs_id(cutoffs: "Cutoffs") -> str:
    """Make a digest of all that the promise rests on, which is not the cohort's name."""
    record = as_record(cutoffs)
    if record["origin"]:
        del record["origin"]["cohort"]
    rows_digest = cutoffs.rows and cutoffs.rows.digest
    return short_digest(json.dumps([_without_nulls(record), rows_digest]).encode())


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
    return {key: _without_nulls(each) for key, each in value.items() if each is not None}
