"""Cut-offs as a JSON file, in which they are not rounded."""

from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from deferlab.errors import InputError
from deferlab.selective.cutoffs import Cutoffs
from deferlab.storage import FORMAT_VERSION, PathLike, check_format_version, write_json


class _Versioned(BaseModel):
    format_version: int


def write_cutoffs(cutoffs: Cutoffs, source: str, path: PathLike) -> None:
    write_json({"format_version": FORMAT_VERSION, "source": source, **asdict(cutoffs)}, path)


def read_cutoffs(path: PathLike) -> Cutoffs:
    try:
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        check_format_version(_Versioned.model_validate_json(text).format_version, path)
        cutoffs = TypeAdapter(Cutoffs).validate_json(text, strict=True)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise InputError(f"{path} is damaged, or is not a file of cut-offs ({cause})") from error
    ends = [0, *(end for end in (cutoffs.low, cutoffs.high) if end is not None), 1]
    if not all(lower <= upper for lower, upper in pairwise(ends)):
        raise InputError(
            f"{path} is damaged: `low` and `high` must be probabilities, in that order"
        )
    return cutoffs
