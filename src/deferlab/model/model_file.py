"""A fitted model's file: a zip of `model.json` and of each learner's arrays.

A user's own learner, and every learner of format version 1, is an object instead. Only
then is `objects` imported, which brings in skops and scikit-learn.
"""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from deferlab import extensions
from deferlab.data.feature_schema import Feature
from deferlab.errors import InputError, one_line
from deferlab.files import patients_file
from deferlab.files.outcomes import OutcomeDefinition
from deferlab.model.arrays import ArrayClassifier
from deferlab.model.fitted_model import FittedModel, model_id
from deferlab.model.guard import CohortFacts
from deferlab.model.own_estimator import OwnEstimator
from deferlab.provenance import NUMERICAL, versions
from deferlab.rows import KnownRows, short_digest
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.headcount import Headcount
from deferlab.storage import PathLike, check_format_version, write_bytes
from deferlab.triage import cutoffs_file

FORMAT_VERSION = 3

_DESCRIPTION = "model.json"
_OBJECTS = "classifiers.skops"
# So many made-up patients are stored with their probabilities, to test the opened
# model.
_PROBES = 16
# XGBoost works in single precision, whose last digit can differ between processors.
_PROBE_TOLERANCE = 1e-6
# Format version 1 has no head count. With a small one, only a plain change refuses a
# file.
_ROWS_IF_UNKNOWN = 100


def save_model(model: FittedModel, path: PathLike) -> None:
    """Write the model, and beside it the private file that recognises its patients.

    A user's estimator that keeps patients, or that could not be opened again, is
    refused.
    """
    write_model(model, model_as_bytes(model), path)


def write_model(model: FittedModel, content: bytes, path: PathLike) -> None:
    """Write what `model_as_bytes` gave, and the private file beside it."""
    held_back = model.cutoffs.provenance.rows if model.cutoffs else None
    patients_file.write_patients(path, [model.training_rows, held_back])
    write_bytes(content, path)


def model_as_bytes(model: FittedModel) -> bytes:
    """Give the content of a model's file."""
    rng = np.random.default_rng(0)
    probes = np.column_stack(
        [feature.made_up(rng, _PROBES) for feature in model.schema]
    )
    arrays = {
        k: v for k, v in model.classifiers.items() if isinstance(v, ArrayClassifier)
    }
    objects = {k: v for k, v in model.classifiers.items() if k not in arrays}
    layouts = {k: {"kind": v.kind, "folds": len(v.folds)} for k, v in arrays.items()}
    frames = {}
    for name, own in model.classifiers.items():
        if isinstance(own, OwnEstimator):
            own.refuse_stored_rows()
            objects[name] = own.estimator
            frames[name] = own.as_record()
    description = {
        "format_version": FORMAT_VERSION,
        **{
            key: getattr(model, key)
            for key in ("name", "id", "run", "tau", "id_column")
        },
        "versions": versions("deferlab", *(["skops"] if objects else []), *NUMERICAL),
        "trained_on": model.trained_on and model.trained_on._asdict(),
        "warnings": model.warnings,
        "left_out": model.left_out,
        "learners": {name: layouts.get(name) for name in model.classifiers},
        "frames": frames,
        "outcome": model.outcome and model.outcome.as_record(),
        "cohort": asdict(model.cohort),
        "features": [asdict(feature) for feature in model.schema],
        "probes": probes.tolist(),
        "probabilities": model.probabilities(probes).tolist(),
        "cutoffs": model.cutoffs and model.cutoffs.as_stored().as_record(),
        "training_rows": patients_file.public_record(model.training_rows),
    }
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w") as file:

        def write(name: str, content: str | bytes) -> None:
            # A `ZipInfo` has no date, so the same model gives the same bytes.
            file.writestr(
                zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1
            )

        write(_DESCRIPTION, json.dumps(description, indent=1, ensure_ascii=False))
        for name, classifier in arrays.items():
            for k, fold in enumerate(classifier.folds):
                for key, array in fold.items():
                    np.save(content := io.BytesIO(), array, allow_pickle=False)
                    write(f"{name}/{k}/{key}.npy", content.getvalue())
        if objects:
            from deferlab.model.objects import dump

            write(_OBJECTS, dump(objects))
    return whole.getvalue()


def load_model(path: PathLike, trust: Sequence[str] = ()) -> FittedModel:
    """Open a model's file. No code in the file is run.

    Parameters
    ----------
    path : path
        A file that `fit` wrote.
    trust : sequence of str, default=()
        Further types that may be built, for a learner of your own. Without them the
        file is refused, and the error names them.

    Returns
    -------
    FittedModel
        It has `id`, `tau`, `cutoffs`, which is None if the cohort had no `limits`, and
        `predict(patients)`. That takes a DataFrame with the cohort's feature columns,
        and returns each patient's `probability`, `variance` and `predicted`, and with
        cut-offs the `decision`. It refuses a column that is unlike the cohort's, unless
        its `accept` lists that column.

    Raises
    ------
    InputError
        If the file is damaged, is of a later release, needs a type that is not trusted,
        or no longer gives the probabilities that it gave when it was fitted.

    Examples
    --------
    >>> try:
    ...     load_model("results/quick/models/absent.model")
    ... except InputError as error:
    ...     print(error)
    cannot read results/quick/models/absent.model: No such file or directory
    """
    trust = [trust] if isinstance(trust, str) else trust
    for name in trust:
        # Which also finds a user's module in the working folder.
        extensions.load(":".join(name.rsplit(".", 1)))
    with _opened(path) as (file, stored):
        model = _described(stored, path)
        objects = {}
        if _OBJECTS in file.namelist():
            objects = _objects(
                content := file.read(_OBJECTS), stored, trust=trust, path=path
            )
            model = replace(model, id=model.id or short_digest(content))
        classifiers = {
            name: _arrays(file, name, **layout) if layout else objects[name]
            for name, layout in stored.get("learners", dict.fromkeys(objects)).items()
        }
        model = replace(model, classifiers=classifiers)
        if not objects and model_id(model) != model.id:
            raise ValueError("its content does not match its ID")
        drift = np.abs(
            model.probabilities(np.array(stored["probes"])) - stored["probabilities"]
        )
        if not drift.max() <= _PROBE_TOLERANCE:
            raise InputError(
                f"{path} no longer gives the probabilities that it gave when it was "
                f"fitted (they moved by {drift.max():.2g}). {_remedy(stored)}"
            )
    return model


def load_cutoffs(path: PathLike) -> Cutoffs:
    """Open the cut-offs that `deferlab cutoffs` wrote, or those that a model holds.

    Parameters
    ----------
    path : path
        A JSON file of cut-offs, or a model.

    Returns
    -------
    Cutoffs
        It has `low`, `high` and `decide(p)`. Given to a model's `predict`, it is also
        checked against the model that set it.

    Raises
    ------
    InputError
        If the file is damaged or was edited, or if it is a model without cut-offs.

    Examples
    --------
    >>> try:
    ...     load_cutoffs("absent.json")
    ... except InputError as error:
    ...     print(error)
    cannot read absent.json: No such file or directory
    """
    if not zipfile.is_zipfile(path := Path(path).expanduser()):
        return cutoffs_file.read_cutoffs(path)
    if cutoffs := describe_model(path)[0].cutoffs:
        return cutoffs
    raise InputError(
        f"{path} holds no cut-offs: fit it again with --missed, or with `limits`"
    )


def describe_model(path: PathLike) -> tuple[FittedModel, dict[str, str]]:
    """Read a model without its learners, and the versions that made it."""
    with _opened(path) as (_, stored):
        return _described(stored, path), stored["versions"]


def types_to_trust(path: PathLike) -> list[str]:
    """List the types in a model's file that its reader must trust."""
    from deferlab.model.objects import untrusted

    with _opened(path) as (file, _):
        return untrusted(file.read(_OBJECTS)) if _OBJECTS in file.namelist() else []


def stored_id(path: PathLike) -> str | None:
    """Read a model's ID, which a file of format version 1 lacks."""
    with _opened(path) as (_, stored):
        return stored.get("id")


def _described(stored: Mapping[str, Any], path: PathLike) -> FittedModel:
    # Version 2 has a digest of each row, and by default both have an SVC's support
    # vectors.
    if stored["format_version"] < 3:
        patients_file.warn_of_patients(path, "fit the model again")
    schema = [Feature(**feature) for feature in stored["features"]]
    cutoffs = stored.get("cutoffs") and cutoffs_file.from_record(
        stored["cutoffs"], path
    )
    cohort = _cohort_facts(stored, cutoffs)
    model = FittedModel(
        stored["name"], stored["tau"], schema=schema, cohort=cohort, classifiers={}
    )
    if stored["format_version"] == 1:
        return model
    return replace(
        model,
        **{key: stored[key] for key in ("id", "run", "id_column", "warnings")},
        cutoffs=cutoffs,
        training_rows=patients_file.with_patients(
            KnownRows(**stored["training_rows"]), path
        ),
        trained_on=Headcount(**stored["trained_on"]),
        left_out=stored.get("left_out", ()),
        outcome=OutcomeDefinition.from_record(stored.get("outcome")),
    )


def _cohort_facts(stored: Mapping[str, Any], cutoffs: Cutoffs | None) -> CohortFacts:
    """Read what the guard needs or, for an earlier format, as much as can be known."""
    if stored["format_version"] == 1:
        return CohortFacts(n_rows=_ROWS_IF_UNKNOWN)
    if stored["format_version"] == 2:
        return CohortFacts(
            n_rows=stored["trained_on"]["patients"]
            + (cutoffs.basis.patients if cutoffs else 0),
            is_grouped=bool(cutoffs and cutoffs.basis.grouped),
        )
    return CohortFacts(**stored["cohort"])


def _arrays(
    file: zipfile.ZipFile, learner: str, kind: str, folds: int
) -> ArrayClassifier:
    def fold(folder: str) -> dict[str, Any]:
        names = [name for name in file.namelist() if name.startswith(folder)]
        return {
            Path(n).stem: np.load(io.BytesIO(file.read(n)), allow_pickle=False)
            for n in names
        }

    return ArrayClassifier(kind, [fold(f"{learner}/{k}/") for k in range(folds)])


def _objects(
    content: bytes, stored: Mapping[str, Any], trust: Sequence[str], path: PathLike
) -> dict[str, Any]:
    try:
        from deferlab.model.objects import load

        objects = load(content, trust, path)
        for name, columns in stored.get("frames", {}).items():
            objects[name] = OwnEstimator.from_record(objects[name], columns)
        for classifier in objects.values():
            classifier.predict_proba(np.array(stored["probes"][:1]))
    except InputError:
        raise
    except Exception as error:
        # The zip's checksum has ruled out damage, so this is another version of some
        # library.
        cause = f"the learners in {path} do not work here ({one_line(error)})"
        raise InputError(f"{cause}. {_remedy(stored)}") from error
    return objects


def _remedy(stored: Mapping[str, Any]) -> str:
    made_with = ", ".join(map(" ".join, stored["versions"].items()))
    return f"Fit it again, or install what made it: {made_with}"


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as file:
            stored = json.loads(file.read(_DESCRIPTION))
            check_format_version(stored["format_version"], path, FORMAT_VERSION)
            yield file, stored
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:
        # Damage can surface in zip, in JSON, or in any array's shape.
        cause = f"is damaged, or is not a deferlab model ({one_line(error)})"
        raise InputError(f"{path} {cause}") from error
