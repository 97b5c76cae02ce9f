"""Learners that a model's file holds as objects: a user's own, and those of format
version 1.

Unlike a pickle, skops builds only the types that the reader trusts.
"""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import skops.io
from sklearn.exceptions import InconsistentVersionWarning

from deferlab.errors import InputError, one_line
from deferlab.storage import PathLike

# What the paper's five learners and a usual pipeline need, besides what skops trusts by
# itself.
_TRUSTED = (
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
)


def dump(objects: Mapping[str, Any]) -> bytes:
    """Store some learners. One that could not be built again from its file is
    refused.
    """
    try:
        content = skops.io.dumps(objects)
        skops.io.loads(content, skops.io.get_untrusted_types(data=content))
    except Exception as error:
        raise InputError(
            f"one of the learners cannot be stored ({one_line(error)}). A function or "
            "a class of your own must have a name in a module, and so cannot be a "
            "lambda"
        ) from error
    return content


def load(content: bytes, trust: Sequence[str], path: PathLike) -> dict[str, Any]:
    """Build stored learners, or refuse and name the types that need trust."""
    try:
        # The model's probes test what this warning only suspects.
        with warnings.catch_warnings(
            action="ignore", category=InconsistentVersionWarning
        ):
            return skops.io.loads(content, [*_TRUSTED, *trust])
    except skops.io.exceptions.UntrustedTypesFoundException as error:
        needed = [name for name in untrusted(content) if name not in trust]
        raise InputError(
            f"{path} holds types that deferlab does not trust: {', '.join(needed)}. If "
            "they are your own learner's, and you know who made the file, name each "
            "with --trust"
        ) from error


def untrusted(content: bytes) -> list[str]:
    """List the types in some stored learners that deferlab does not trust."""
    return [
        name
        for name in skops.io.get_untrusted_types(data=content)
        if name not in _TRUSTED
    ]
