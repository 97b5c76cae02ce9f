"""Reading stored cut-offs, from a file of their own or from inside a model's."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from deferlab.errors import InputError
from deferlab.files import patients_file
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_record import FORMAT_VERSION, StoredCutoffs
from deferlab.storage import PathLike, check_format_version


class _Header(BaseModel):
    format_version: int
    id: str | None = None


def from_record(record: Mapping[str, Any], path: PathLike) -> Cutoffs:
    """Read the cut-offs that the model at `path` holds."""
    return _with_patients(_parse(json.dumps(record), path), path)


def read_cutoffs(path: PathLike) -> Cutoffs:
    """Read a file of cut-offs. One that is damaged, or was edited, is refused."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    stored = _parse(text, path)
    if stored.rows and stored.rows.values:
        patients_file.warn_of_patients(path, "run `deferlab cutoffs` again")
    return _with_patients(stored, path)


def _with_patients(stored: StoredCutoffs, path: PathLike) -> Cutoffs:
    rows = patients_file.with_patients(stored.rows, path)
    return Cutoffs.from_stored(replace(stored, rows=rows))


def _parse(text: str, path: PathLike) -> StoredCutoffs:
    try:
        header = _Header.model_validate_json(text)
        check_format_version(header.format_version, path, FORMAT_VERSION)
        stored = TypeAdapter(StoredCutoffs).validate_json(text, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise InputError(
            f"{path} is damaged, or is not a file of cut-offs ({cause})"
        ) from error
    for pair in (stored.levels or {"": stored}).values():
        ends = [0, *(end for end in (pair.low, pair.high) if end is not None), 1]
        if not all(lower <= upper for lower, upper in pairwise(ends)):
            cause = "`low` and `high` must be probabilities, in that order"
            raise InputError(f"{path} is damaged: {cause}")
    # Version 1 stored no ID, so an edit to such a file cannot be seen.
    if (header.format_version > 1 or header.id) and header.id != stored.id:
        raise InputError(
            f"the cut-offs in {path} were edited after they were set, so no limit is "
            "known to hold: restore the file, or set them again with the limits that "
            "you want"
        )
    if header.format_version == 1:
        doubt = (
            "the cut-offs have format version 1, which does not record what set them"
        )
        return replace(stored, doubts=(doubt, *stored.doubts))
    return stored
