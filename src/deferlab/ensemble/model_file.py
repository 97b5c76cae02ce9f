"""A fitted model's file: a zip of `model.json` and the classifiers in skops's format.

Unlike a pickle, skops builds only the types that the reader trusts.
"""

import json
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
import skops.io
from sklearn.exceptions import InconsistentVersionWarning

from deferlab import extensions
from deferlab.data.feature_schema import Feature
from deferlab.ensemble.fitted import FittedModel
from deferlab.errors import InputError, one_line
from deferlab.provenance import NUMERICAL, versions
from deferlab.storage import FORMAT_VERSION, PathLike, atomic_path, check_format_version

_DESCRIPTION, _CLASSIFIERS = "model.json", "classifiers.skops"
# What the paper's five learners need, besides the types that skops trusts by itself.
_TRUSTED = (
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
)
# XGBoost works in single precision, whose last digit can differ between processors.
_PROBES, _PROBE_TOLERANCE = 16, 1e-6


def save_model(model: FittedModel, path: PathLike) -> None:
    rng = np.random.default_rng(0)
    probes = np.column_stack([feature.made_up(rng, _PROBES) for feature in model.schema])
    description = {
        "format_version": FORMAT_VERSION,
        "name": model.name,
        "tau": model.tau,
        "features": [asdict(feature) for feature in model.schema],
        "versions": versions("deferlab", "skops", *NUMERICAL),
        "probes": probes.tolist(),
        "probabilities": model.probabilities(probes).tolist(),
    }
    try:
        classifiers = skops.io.dumps(dict(model.classifiers))
    except Exception as error:
        raise InputError(f"skops cannot store one of the learners: {one_line(error)}") from error
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(_DESCRIPTION, json.dumps(description, indent=1, ensure_ascii=False))
        file.writestr(_CLASSIFIERS, classifiers)


def load_model(path: PathLike, trust: Sequence[str] = ()) -> FittedModel:
    """Open a model that the workflow's `fit` target wrote. No code in the file is run.

    Parameters
    ----------
    path : path
    trust : sequence of str, default=()
        Further types that may be built, for a learner of your own. Without them the file is
        refused, and the error names them.

    Returns
    -------
    FittedModel
        It has `tau`, and `predict(patients)`, which takes a DataFrame with the cohort's feature
        columns and returns each patient's `probability`, `variance` and `predicted`.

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
    with _opened(path) as file:
        stored = json.loads(file.read(_DESCRIPTION))
        check_format_version(stored["format_version"], path)
        try:
            # The probes below test what this warning only suspects.
            with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
                classifiers = skops.io.loads(file.read(_CLASSIFIERS), [*_TRUSTED, *trust])
        except skops.io.exceptions.UntrustedTypesFoundException as error:
            needed = [name for name in types_to_trust(path) if name not in trust]
            raise InputError(
                f"{path} holds types that deferlab does not trust: {', '.join(needed)}. If they "
                "are your own learner's, and you know who made the file, name each with --trust"
            ) from error
        schema = [Feature(**feature) for feature in stored["features"]]
        model = FittedModel(stored["name"], stored["tau"], schema, classifiers)
        drift = np.abs(model.probabilities(np.array(stored["probes"])) - stored["probabilities"])
        made_with = ", ".join(map(" ".join, stored["versions"].items()))
    if not drift.max() <= _PROBE_TOLERANCE:
        raise InputError(
            f"{path} no longer gives the probabilities that it gave when it was fitted (they moved "
            f"by {drift.max():.2g}). Fit it again, or install what made it: {made_with}"
        )
    return model


def types_to_trust(path: PathLike) -> list[str]:
    with _opened(path) as file:
        found = skops.io.get_untrusted_types(data=file.read(_CLASSIFIERS))
    return [name for name in found if name not in _TRUSTED]


@contextmanager
def _opened(path: PathLike) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as file:
            yield file
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:
        # Damage can surface in zip, JSON, skops or any of the learners' libraries.
        raise InputError(
            f"{path} is damaged, or is not a deferlab model ({one_line(error)})"
        ) from error
