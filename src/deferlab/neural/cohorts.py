"""A user's cohort: the features of its images, and a network's held-out predictions."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.data.dataset import Dataset
from deferlab.data.picture_files import refuse_identical
from deferlab.data.pictures import Span, is_deep, read_picture, span_of
from deferlab.ensemble.splits import Sample, held_out_folds
from deferlab.ensemble.stock import preprocessing
from deferlab.errors import InputError
from deferlab.neural.backbone import feature_maker
from deferlab.neural.images import Images, write_array
from deferlab.rows import row_hashes


def with_image_features(
    dataset: Dataset, side: int, weights: Mapping[str, Any], cache: Path
) -> Dataset:
    """Give the data set with a frozen network's features in place of its images' files.

    Images that are blank once read, or identical between patients, are refused.
    """
    paths = dataset.features["path"].tolist()
    deep = set(filter(is_deep, paths))
    span = span_of(deep) if deep else None
    features, rows = feature_maker(weights, side), []
    for path, digest in dataset.features.itertuples(index=False):
        scaling = f"_{span.low}_{span.high}" if span and path in deep else ""
        kept = cache / f"{digest}{scaling}.npy"
        try:
            rows.append(np.load(kept))
        except (OSError, ValueError, EOFError):
            # It is absent or damaged. Alone in its batch, an image gives the same bits every time.
            write_array(features(_not_blank(path, side, span)[None])[0], kept)
            rows.append(np.load(kept))
    values = pd.DataFrame(np.array(rows, float), dataset.features.index)
    refuse_identical(paths, row_hashes(values), dataset.groups)
    return replace(dataset, features=values.add_prefix("resnet_"))


def _not_blank(path: str, side: int, span: Span | None) -> NDArray[np.uint8]:
    picture = read_picture(path, side, span)
    if (picture == picture[0, 0]).all():
        raise InputError(f"{path} is blank once it is read: replace it, or remove its row")
    return picture


def held_out_members(
    dataset: Dataset, recipe: Mapping[str, Any], seed: int
) -> tuple[NDArray[Any], pd.DataFrame]:
    """Members x cases x classes, and each case's ID, class and fold."""
    # Features need no JAX.
    from deferlab.neural.posteriors import train_and_predict, use_one_core

    use_one_core()
    sample, pieces = Sample.of(dataset), []
    fold = np.empty(len(sample.label), int)
    for k, (train, test) in enumerate(held_out_folds(sample, seed)):
        encoder = preprocessing(sample.is_categorical).fit(sample.values[train])
        values, label = encoder.transform(sample.values).astype(np.float32), sample.label
        known, new = (Images(values[r], label[r], len(dataset.classes)) for r in (train, test))
        pieces += train_and_predict(known, [new], recipe, seed + k)
        fold[test] = k
    members = np.concatenate(pieces, axis=1)[:, fold.argsort(kind="stable").argsort()]
    cases = {"id": dataset.features.index, "label": sample.label, "fold": fold}
    return members, pd.DataFrame(cases)
