"""A cohort's images are read as a viewer shows them, and a bad one is named."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from deferlab import InputError
from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.data.pictures import read_picture, span_of
from deferlab.neural import cohorts as neural_cohorts

GREY = np.random.default_rng(0).integers(255, size=(8, 8), dtype=np.uint8)
GREY[0] = 255


def save_turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREY)).save(path, exif=exif)


def save_transparent(path):
    is_clear = GREY == 255
    Image.fromarray(
        np.dstack([np.where(is_clear, 0, GREY), np.uint8(~is_clear * 255)])
    ).save(path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("grey.bmp", Image.fromarray(GREY).save),
        ("palette.gif", Image.fromarray(GREY).save),
        ("deep.png", Image.fromarray(GREY.astype(np.uint16) * 257).save),
        (
            "deep.tif",
            Image.fromarray((GREY.astype(np.uint16) * 257).astype(">u2")).save,
        ),
        ("turned.png", save_turned),
        ("clear.png", save_transparent),
    ],
)
def test_every_way_to_save_an_image_gives_its_pixels(tmp_path, name, save):
    save(tmp_path / name)
    np.testing.assert_array_equal(
        read_picture(tmp_path / name, 8), np.dstack([GREY] * 3)
    )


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


RAMP = np.tile(np.arange(256), (256, 1))


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("12_bits.png", (RAMP * 16).astype("u2"), {}),
        ("10_bits.tif", (RAMP * 4).astype("u2"), {}),
        ("offset.png", (31_000 + RAMP * 9).astype("u2"), {}),
        ("signed.tif", (RAMP * 4 - 1000).astype("i4"), {}),
        ("white_is_zero.tif", (4080 - RAMP * 16).astype("u2"), {"tiffinfo": {262: 0}}),
    ],
)
def test_a_deep_image_keeps_its_greys(tmp_path, name, values, options):
    Image.fromarray(values).save(tmp_path / name, **options)
    np.testing.assert_array_equal(read_picture(tmp_path / name, 256)[..., 0], RAMP)


def test_one_range_keeps_brightness_comparable_and_ignores_a_hot_pixel(tmp_path):
    bright = (RAMP * 16).astype("u2")
    dim = (RAMP * 8).astype("u2")
    dim[0, 0] = 65_535
    paths = [tmp_path / "bright.png", tmp_path / "dim.png"]
    for values, path in zip((bright, dim), paths, strict=True):
        Image.fromarray(values).save(path)
    assert (span := span_of(paths)) == (0, 4080)
    assert [read_picture(path, 256, span)[9, 200, 0] for path in paths] == [200, 100]


@pytest.mark.parametrize("name", ["stack.tif", "film.gif", "film.png"])
def test_a_stack_is_refused(tmp_path, name):
    frames = [Image.fromarray(GREY), Image.fromarray(GREY.T)]
    frames[0].save(tmp_path / name, save_all=True, append_images=frames[1:])
    with pytest.raises(InputError, match="is a stack of several frames"):
        read_picture(tmp_path / name, 8)


@pytest.mark.parametrize(("name", "side"), [("thumbnail.tif", 2), ("phone.mpo", 8)])
def test_a_thumbnail_or_a_second_view_is_no_stack(tmp_path, name, side):
    second = Image.new("L", (side, side))
    Image.fromarray(GREY).save(
        tmp_path / name, save_all=True, append_images=[second], quality=100
    )
    np.testing.assert_allclose(
        read_picture(tmp_path / name, 8)[..., 0].astype(int), GREY, atol=2
    )


def test_dicom_is_refused_by_that_name(tmp_path):
    (tmp_path / "scan.png").write_bytes(bytes(128) + b"DICM" + bytes(20))
    with pytest.raises(InputError, match="is a DICOM file"):
        read_picture(tmp_path / "scan.png", 8)


@pytest.fixture
def entry(tmp_path):
    """A cohort of four images, whose table leaves out their extension."""
    for k in range(4):
        Image.fromarray(np.roll(GREY, k)).save(tmp_path / f"{k}.1.png")
    table = pd.DataFrame(
        {"file": [f"{k}.1" for k in range(4)], "y": [0, 1] * 2, "who": list("abca")}
    )
    table.to_csv(tmp_path / "a.csv")
    images = {"column": "file", "folder": str(tmp_path)}
    return Cohort(name="a", file=str(tmp_path / "a.csv"), outcome="y", images=images)


def test_a_name_may_lack_its_extension_if_one_file_fits(tmp_path, entry):
    (tmp_path / "2.1.json").write_text("{}")
    assert build_cohort(entry).features["path"].iloc[2] == str(tmp_path / "2.1.png")
    Image.fromarray(GREY).save(tmp_path / "2.1.JPG")
    with pytest.raises(
        InputError, match=r"row 4, column 'file': '2.1.JPG', '2.1.png' all fit"
    ):
        build_cohort(entry)
    (tmp_path / "1.1.png").unlink()
    with pytest.raises(
        InputError, match=r"row 3, column 'file': there is no image .*1\.1"
    ):
        build_cohort(entry)


def test_an_image_that_two_patients_share_is_refused(tmp_path, entry):
    Image.fromarray(GREY).save(tmp_path / "3.1.png")
    with pytest.raises(
        InputError, match=r"2 rows share an image with another: '0.1.png', '3.1.png'"
    ):
        build_cohort(entry)
    assert len(build_cohort(entry.model_copy(update={"group": "who"})).label) == 4


@pytest.mark.parametrize(
    ("values", "cause"), [(GREY, "2 rows share an image"), (0 * GREY, "is blank")]
)
def test_images_that_are_blank_or_identical_once_read_are_refused(
    tmp_path, entry, monkeypatch, values, cause
):
    monkeypatch.setattr(
        neural_cohorts, "feature_maker", lambda *_: lambda x: x.reshape(1, -1)
    )
    Image.fromarray(values).convert("RGB").save(tmp_path / "3.1.png")
    with pytest.raises(InputError, match=cause):
        neural_cohorts.with_image_features(
            build_cohort(entry), 8, {}, tmp_path / "cache"
        )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"network": {}, "tau": 0.2}, "which has no `tau`"),
        (
            {"images": {"column": "f"}, "limits": {"missed": 0.1}},
            "`limits` needs a fitted model",
        ),
        ({"images": {"column": "f", "sides": 64}}, "did you mean 'side'"),
    ],
)
def test_what_they_cannot_do_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        resolve({"cohorts": [{"name": "a", "file": "a.csv", "outcome": "y", **keys}]})
