"""Copies of a model under its ID, which no later fit replaces."""

import shutil
from contextlib import suppress
from pathlib import Path

from deferlab.digests import file_digest
from deferlab.errors import InputError
from deferlab.files.patients_file import copy_patients
from deferlab.model.fitted_model import FittedModel
from deferlab.model.model_file import model_as_bytes, stored_id, write_model
from deferlab.storage import PathLike, atomic_path


def save_and_keep(model: FittedModel, path: PathLike) -> Path:
    """Save a model, keep a copy of it and of any that it replaces, and give its copy's
    path.
    """
    save_and_keep_earlier(model, Path(path))
    return _keep_copy(Path(path))


def save_and_keep_earlier(model: FittedModel, path: Path) -> Path | None:
    """Save a model. If that replaces another, keep a copy of the other, and give its
    path.
    """
    content = model_as_bytes(model)
    earlier = None
    if path.exists() and path.read_bytes() != content:
        earlier = _keep_copy(path)
    write_model(model, content, path)
    return earlier


def kept_path(path: Path) -> Path:
    """Give the path of a model's copy.

    The same model with other limits gets another.
    """
    content = file_digest(path)
    # A file of format version 1 has no ID, and a damaged one is kept all the same.
    known_as = content[:12]
    with suppress(InputError):
        known_as = stored_id(path) or known_as
    kept = path.with_suffix(f".{known_as}.model")
    if kept.exists() and file_digest(kept) != content:
        return kept.with_suffix(f".{content[:6]}.model")
    return kept


def _keep_copy(path: Path) -> Path:
    kept = kept_path(path)
    with atomic_path(kept) as scratch:
        shutil.copy(path, scratch)
    copy_patients(path, kept)
    return kept
