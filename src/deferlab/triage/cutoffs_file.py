"""Cut-offs as JSON, in a file of their own or inside a model's. They are not rounded."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from deferlab.errors import InputError
from deferlab.selective import cutoffs_record
from deferlab.selective.cutoffs import Cutoffs
from deferlab.storage import PathLike, check_format_version, write_json

FORMAT_VERSION = 2


class _Stamp(BaseModel):
    format_version: int
    id: str | None = None


def as_record(cutoffs: Cutoffs) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "id": cutoffs.id,
        **cutoffs_record.as_record(cutoffs),
        "rows": cutoffs.rows and asdict(cutoffs.rows),
    }


def from_record(record: Mapping[str, Any], path: PathLike) -> Cutoffs:
    return _parse(json.dumps(record), path)


def write_cutoffs(cutoffs: Cutoffs, source: str, path: PathLike) -> None:
    write_json({"source": source, **as_record(cutoffs)}, path)


def read_cutoffs(path: PathLike) -> Cutoffs:
    try:
        return _parse(Path(path).read_text(encoding="utf-8-sig", errors="replace"), path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _parse(text: str, path: PathLike) -> Cutoffs:
    try:
        stamp = _Stamp.model_validate_json(text)
        check_format_version(stamp.format_version, path, FORMAT_VERSION)
        cutoffs = TypeAdapter(Cutoffs).validate_json(text, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise InputError(f"{path} is damaged, or is not a file of cut-offs ({cause})") from error
    for pair in cutoffs.pairs.values():
        ends = [0, *(end for end in (pair.low, pair.high) if end is not None), 1]
        if not all(lower <= upper for lower, upper in pairwise(ends)):
            cause = "`low` and `high` must be probabilities, in that order"
            raise InputError(f"{path} is damaged: {cause}")
    if stamp.format_version == 1:
        doubt = "the cut-offs have format version 1, which does not record what set them"
    elif stamp.id != cutoffs.id:
        doubt = "the file of cut-offs was edited after they were set"
    else:
        return cutoffs
    return replace(cutoffs, doubts=(doubt, *cutoffs.doubts))
