"""The private file that lies beside a model or some cut-offs, and recognises their
rows.

A digest of a row can be matched against guesses, and so gives the row back. The file
that is deployed therefore holds one digest of all its rows together, and this file
holds those of each row. Without it, the checks that need them are skipped.
"""

import json
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from deferlab.errors import InputError
from deferlab.rows import KnownRows
from deferlab.storage import PathLike, atomic_path, check_format_version

FORMAT_VERSION = 1
SUFFIX = ".patients"
_OWNER_ONLY = 0o600


class PatientsInFileWarning(UserWarning):
    """A model or a file of cut-offs from an earlier release holds its patients."""


class _Digests(BaseModel):
    digest: str
    values: str
    ids: str


class _Content(BaseModel):
    format_version: int = FORMAT_VERSION
    # By the name of the file that they belong to, since rule.model and rule.json share
    # one.
    files: dict[str, list[_Digests]]


def patients_path(path: PathLike) -> Path:
    """Give the private file of the model or the cut-offs at `path`."""
    return Path(path).expanduser().with_suffix(SUFFIX)


def check_patients_path(path: PathLike) -> None:
    """Refuse, before any work, if another file has the name of the private one."""
    _read(path)


def public_record(rows: KnownRows | None) -> dict[str, Any] | None:
    """Give what a deployed file may hold of some rows, which is nothing for each
    row.
    """
    if rows is None:
        return None
    return {
        "digest": rows.digest,
        "chance_of_any": rows.chance_of_any,
        "chance_of_one": rows.chance_of_one,
    }


def write_patients(path: PathLike, known: Iterable[KnownRows | None]) -> None:
    """Store the digests of each row beside `path`, where only their owner can read
    them.
    """
    own = [
        _Digests(digest=rows.digest, values=rows.values, ids=rows.ids)
        for rows in known
        if rows
    ]
    if own:
        _write(path, own)


def copy_patients(source: PathLike, target: PathLike) -> None:
    """Give a copy of a model the private file that the original has, if it has one."""
    if own := _read(source).files.get(Path(source).name):
        _write(target, own)


def with_patients(rows: KnownRows | None, path: PathLike) -> KnownRows | None:
    """Add the digests of each row, if the private file beside `path` has them."""
    if rows is None or rows.values:
        return rows
    for stored in _read(path).files.values():
        for each in stored:
            if each.digest == rows.digest:
                return replace(rows, values=each.values, ids=each.ids)
    return rows


def warn_of_patients(path: PathLike, remedy: str) -> None:
    """Say that a file of an earlier format holds its patients, and how to replace
    it.
    """
    warnings.warn(
        f"{path} has an earlier format, which can give its patients back, so treat it "
        f"as patient data. To make a file without them, {remedy}.",
        PatientsInFileWarning,
        stacklevel=4,
    )


def what_may_leave(path: PathLike) -> str:
    """Say which of the two files may be handed to someone else."""
    return (
        f"{Path(path).name} holds no patient's row, ID or digest, and may leave the "
        f"site. {patients_path(path).name}, beside it, recognises the patients and "
        "must stay."
    )


def _read(path: PathLike) -> _Content:
    private = patients_path(path)
    try:
        content = _Content.model_validate_json(private.read_bytes())
    except (FileNotFoundError, PermissionError):
        # Another account may use the rule, and is not meant to read this.
        return _Content(files={})
    except ValidationError as error:
        raise InputError(
            f"{private} is damaged, or is not deferlab's file of patients: move it "
            f"away, since {Path(path).name} works without it"
        ) from error
    check_format_version(content.format_version, private, FORMAT_VERSION)
    return content


def _write(path: PathLike, own: list[_Digests]) -> None:
    content = _Content(files=_read(path).files | {Path(path).name: own})
    with atomic_path(patients_path(path)) as scratch:
        scratch.touch(_OWNER_ONLY)
        scratch.write_text(json.dumps(content.model_dump(), indent=1))
