import gzip
import hashlib
import re

import numpy as np
import pytest

from deferlab.config import resolve
from deferlab.config.neural import Download
from deferlab.errors import InputError
from deferlab.locations import WORKFLOW
from deferlab.neural import image_files
from deferlab.neural.images import Images
from deferlab.perclass.label_noise import redraw
from deferlab.studies.images import image_sets

SOURCES = resolve({}, WORKFLOW).neural.sources
VALUES = bytes(range(12))
# Three items of 2 x 2 bytes.
IDX = bytes([0, 0, 8, 3, 0, 0, 0, 3, 0, 0, 0, 2, 0, 0, 0, 2]) + VALUES


def source(website, name, content):
    return Download(
        url=f"{website.url}/{name}", sha256=hashlib.sha256(content).hexdigest()
    )


def test_a_file_is_downloaded_once(website, tmp_path):
    (website.folder / "items.gz").write_bytes(gzip.compress(IDX))
    wanted = source(website, "items.gz?download=1", VALUES)
    for _ in range(2):
        items = image_files.read_idx(wanted, tmp_path / "new", (2, 2))
        np.testing.assert_array_equal(items, np.arange(12).reshape(3, 2, 2))
        (website.folder / "items.gz").unlink(missing_ok=True)


def test_downloads_name_us_and_give_up(website, tmp_path, monkeypatch):
    sent = {}

    def refuse(url, **options):
        sent.update(options)
        raise OSError

    monkeypatch.setattr("requests.get", refuse)
    with pytest.raises(InputError):
        image_files.read_npz(source(website, "a.npz", b""), tmp_path)
    assert (sent["headers"]["User-Agent"].split("/")[0], sent["timeout"]) == (
        "deferlab",
        60,
    )


def test_any_failure_of_the_hub_gets_the_same_line(tmp_path, monkeypatch):
    def refuse(repository, name, revision):
        raise RuntimeError(f"a proxy refused {revision}")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(InputError, match="fetch it elsewhere"):
        image_files.read_backbone(tmp_path)


def test_a_failed_download_says_where_to_put_the_file(website, tmp_path):
    with pytest.raises(
        InputError, match=re.escape(f"save it as {tmp_path}/absent.npz")
    ):
        image_files.read_npz(source(website, "absent.npz", b""), tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(IDX[:-1] + b"x"), "fails its checksum"),
        (gzip.compress(IDX)[:-9], "is damaged"),
        (b"<html>Please sign in</html>", "is damaged"),
    ],
    ids=["changed", "cut short", "another file"],
)
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_wrong_file_is_refused(website, tmp_path, content, cause, by_hand):
    ((tmp_path if by_hand else website.folder) / "items.gz").write_bytes(content)
    with pytest.raises(InputError, match=f"items.gz {cause}"):
        image_files.read_idx(source(website, "items.gz", VALUES), tmp_path, (2, 2))


def test_wrong_arrays_and_weights_are_refused(website, tmp_path):
    np.savez(tmp_path / "images.npz", np.zeros(3))
    with pytest.raises(InputError, match=r"images\.npz fails its checksum"):
        image_files.read_npz(source(website, "images.npz", b"other"), tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"other")
    with pytest.raises(InputError, match=r"model\.safetensors fails its checksum"):
        image_files.read_backbone(tmp_path)


def test_retina_merges_its_top_grades_and_trains_on_the_validation_images(
    website, tmp_path
):
    grades = {"train": [0, 4], "val": [3], "test": [1, 2, 4]}
    arrays = {f"{part}_labels": np.c_[labels] for part, labels in grades.items()}
    arrays |= {f"{part}_images": 10 * np.c_[labels] for part, labels in grades.items()}
    np.savez(path := tmp_path / "retina.npz", **arrays)
    sources = SOURCES.model_copy(
        update={"retina": source(website, path.name, path.read_bytes())}
    )
    train, test = image_sets.retina(sources, tmp_path).values()
    assert (train.labels.tolist(), train.values.ravel().tolist()) == (
        [0, 3, 3],
        [0, 40, 30],
    )
    assert test.labels.tolist() == [1, 2, 3]


@pytest.mark.skipif(
    not (image_files.DEBIAN_FOLDER / "train-images-idx3-ubyte.gz").exists(),
    reason="Debian's dataset-fashion-mnist is not installed",
)
def test_fashion_grades_from_the_real_images(tmp_path):
    train, test = image_sets.grades(SOURCES, tmp_path).values()
    assert np.bincount(train.labels).tolist() == [4900, 490, 1190, 420]
    assert np.bincount(test.labels).tolist() == [2100, 210, 510, 180]
    assert not set(map(bytes, train.values)) & set(map(bytes, test.values))
    with pytest.raises(InputError, match="test_images: the set has only 3,000"):
        image_sets.first(test, 3001, "test")


def test_pixels_are_scaled_and_features_are_not():
    values = np.array([[[126, 252]]])
    assert Images(values.astype(np.uint8), [0], 2).inputs.tolist() == [[1, 2]]
    assert Images(values.astype(np.float32), [0], 2).inputs.tolist() == [[126, 252]]


def test_more_noise_redraws_the_same_labels_and_more():
    labels = np.zeros(100_000, int)
    none, some, more = (redraw(labels, 10, share, seed=3) for share in (0, 0.2, 0.5))
    assert not none.any()
    # A tenth of the redrawn labels are drawn as they were.
    assert np.bincount(more) / len(labels) == pytest.approx(
        [0.55, *[0.05] * 9], abs=0.003
    )
    assert (some > 0).mean() == pytest.approx(0.18, abs=0.003)
    np.testing.assert_array_equal(some[some > 0], more[some > 0])
