"""A user's cohort: the features of its images, and a network's held-out predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Floats
from deferlab.config.cohort import ImageFiles
from deferlab.data.dataset import Dataset
from deferlab.data.picture_files import refuse_identical
from deferlab.data.pictures import Span, is_deep, read_picture, span_of
from deferlab.digests import code_digest
from deferlab.ensemble.splits import Sample, held_out_folds
from deferlab.ensemble.stock import preprocessing
from deferlab.errors import InputError
from deferlab.neural.backbone import feature_maker
from deferlab.neural.images import Images, write_array
from deferlab.perclass.label_noise import redraw
from deferlab.rows import row_hashes


def feature_cache(checkpoints: Path, images: ImageFiles) -> Path:
    """Give the folder that keeps the features of these settings and of today's code."""
    code = code_digest("deferlab.neural.cohorts", "deferlab.neural.image_files")
    return checkpoints / f"{images.backbone}_{images.side}_{code}"


def with_image_features(
    dataset: Dataset, side: int, weights: Mapping[str, Any], cache: Path
) -> Dataset:
    """Give the data set with a frozen network's features in place of its images' files.

    Images that are blank once read, or identical between patients, are refused.
    """
    pictures = dataset.features
    values = image_features(
        pictures, side=side, weights=weights, cache=cache, scaled_as=pictures
    )
    refuse_identical(pictures["path"].tolist(), row_hashes(values), dataset.groups)
    return replace(dataset, features=values)


def image_features(
    pictures: pd.DataFrame,
    *,
    side: int,
    weights: Mapping[str, Any],
    cache: Path,
    scaled_as: pd.DataFrame,
) -> pd.DataFrame:
    """Give a frozen network's features of each `path`.

    Images of over 8 bits are scaled by the range of those in `scaled_as`, which trained
    the model.
    """
    deep = set(filter(is_deep, pictures["path"]))
    span = None
    if deep:
        deep_in_training = set(filter(is_deep, scaled_as["path"]))
        if not deep_in_training:
            raise InputError(
                f"{min(deep)} has over 8 bits, and no image that trains the network "
                "has, so their brightness cannot be compared: export both sets in the "
                "same way"
            )
        span = span_of(deep_in_training)
    features = feature_maker(weights, side)
    rows = []
    for path, digest in pictures.itertuples(index=False):
        scaling = f"_{span.low}_{span.high}" if span and path in deep else ""
        kept = cache / f"{digest}{scaling}.npy"
        try:
            rows.append(np.load(kept))
        except (OSError, ValueError, EOFError):
            # It is absent or damaged. Alone in its batch, an image gives the same bits
            # every time.
            write_array(features(_not_blank(path, side, span)[None])[0], kept)
            rows.append(np.load(kept))
    return pd.DataFrame(np.array(rows, float), pictures.index).add_prefix("resnet_")


def _not_blank(path: str, side: int, span: Span | None) -> NDArray[np.uint8]:
    picture = read_picture(path, side, span)
    if (picture == picture[0, 0]).all():
        raise InputError(
            f"{path} is blank once it is read: replace it, or remove its row"
        )
    return picture


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """What the networks of a cohort's five folds predict."""

    # Members x cases x classes, in the file's order.
    members: NDArray[Any]
    # Each case's ID, its true class and its fold.
    cases: pd.DataFrame
    # Folds x members x external rows x classes.
    external: NDArray[Any] | None


def held_out_members(
    dataset: Dataset,
    recipe: Mapping[str, Any],
    *,
    seed: int,
    noise: float = 0,
    external: Floats | None = None,
) -> HeldOut:
    """Train a network in each fold, and predict its held-out cases and any `external`
    rows.

    `noise` is the share of each network's training labels that is redrawn. The folds
    and the held-out labels do not depend on it.
    """
    # Features need no JAX.
    from deferlab.neural.posteriors import train_and_predict, use_one_core

    use_one_core()
    sample = Sample.of(dataset)
    n_classes = len(dataset.classes)
    fold = np.empty(len(sample.label), int)
    of_held_out = []
    of_external = []
    for k, (train, test) in enumerate(held_out_folds(sample, seed)):
        encoder = preprocessing(sample.is_categorical).fit(sample.values[train])
        values = encoder.transform(sample.values).astype(np.float32)
        labels = redraw(sample.label[train], n_classes, share=noise, seed=seed + k)
        tests = [values[test]]
        if external is not None:
            tests.append(encoder.transform(external).astype(np.float32))
        unlabelled = [Images(rows, np.array([], int), n_classes) for rows in tests]
        known = Images(values[train], labels, n_classes)
        predicted = train_and_predict(known, unlabelled, recipe, seed + k)
        of_held_out.append(predicted[0])
        of_external += predicted[1:]
        fold[test] = k
    in_file_order = fold.argsort(kind="stable").argsort()
    return HeldOut(
        members=np.concatenate(of_held_out, axis=1)[:, in_file_order],
        cases=pd.DataFrame(
            {"id": dataset.features.index, "label": sample.label, "fold": fold}
        ),
        external=np.array(of_external) if of_external else None,
    )
