"""A cohort's images are read as a viewer shows them, and a bad one is named."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from deferlab import InputError
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.data.pictures import read_picture

GREY = np.random.default_rng(0).integers(255, size=(8, 8), dtype=np.uint8)
GREY[0] = 255


def save_turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREY)).save(path, exif=exif)


def save_transparent(path):
    is_clear = GREY == 255
    Image.fromarray(np.dstack([np.where(is_clear, 0, GREY), np.uint8(~is_clear * 255)])).save(path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("grey.bmp", Image.fromarray(GREY).save),
        ("palette.gif", Image.fromarray(GREY).save),
        ("deep.png", Image.fromarray(GREY.astype(np.uint16) * 257).save),
        ("deep.tif", Image.fromarray((GREY.astype(np.uint16) * 257).astype(">u2")).save),
        ("turned.png", save_turned),
        ("clear.png", save_transparent),
    ],
)
def test_every_way_to_save_an_image_gives_its_pixels(tmp_path, name, save):
    save(tmp_path / name)
    np.testing.assert_array_equal(read_picture(tmp_path / name, 8), np.dstack([GREY] * 3))


def test_a_damaged_or_enormous_image_is_named(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:70])
    (tmp_path / "text.png").write_text("Not found")
    Image.new("1", (10_000, 9_000)).save(tmp_path / "huge.png")
    for name, cause in (
        ("cut", "truncated"),
        ("text", "cannot identify"),
        ("huge", "10000 x 9000"),
    ):
        with pytest.raises(InputError, match=f"{name}.png must be.*{cause}"):
            read_picture(tmp_path / f"{name}.png", 8)


def test_copies_are_warned_of_and_a_missing_image_is_named(tmp_path):
    for k in range(4):
        Image.fromarray(GREY + k % 3).save(tmp_path / f"{k}.png")
    pd.DataFrame({"file": [f"{k}.png" for k in range(4)], "y": [0, 1] * 2}).to_csv(
        tmp_path / "a.csv"
    )
    images = {"column": "file", "folder": str(tmp_path)}
    entry = Cohort.model_validate(
        {"name": "a", "file": str(tmp_path / "a.csv"), "outcome": "y", "images": images}
    )
    assert "2 rows share an image with another: '0.png', '3.png'" in build_cohort(entry).warnings[0]
    (tmp_path / "2.png").unlink()
    with pytest.raises(InputError, match=r"row 4, column 'file': there is no image .*2\.png"):
        build_cohort(entry)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"network": {}}, "`critical` is needed too"),
        ({"images": {"column": "f"}, "limits": {"missed": 0.1}}, "`limits` needs a fitted model"),
        ({"images": {"column": "f", "sides": 64}}, "did you mean 'side'"),
    ],
)
def test_what_they_cannot_do_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        resolve({"cohorts": [{"name": "a", "file": "a.csv", "outcome": "y", **keys}]})
