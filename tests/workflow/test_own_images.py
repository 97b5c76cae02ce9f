"""A user's images and table, through the backbone and a network."""

import shutil

import numpy as np
import pandas as pd
from PIL import Image

from deferlab.digests import file_digest

CONFIG = """
models: [logistic]
cohorts:
  - name: Scans
    file: labels.csv
    outcome: grade
    critical: [2]
    group: patient
    images: {column: file, folder: scans, side: 32}
    network: {epochs: 40}
  - name: Usual
    file: labels.csv
    outcome: grade
    positive: [1, 2]
    group: patient
    images: {column: file, folder: scans, side: 32}
"""


def test_from_a_folder_of_images_to_the_per_class_page(folder):
    rng = np.random.default_rng(0)
    grade = np.arange(60) // 2 % 3
    (folder.path / "scans").mkdir()
    for k in range(60):
        # Plain, or striped one way or the other.
        stripes = np.indices((32, 32))[grade[k] - 1] // 4 % 2 * (grade[k] > 0)
        pixels = np.uint8(200 * stripes + rng.integers(30, size=(32, 32)))
        Image.fromarray(pixels).save(folder.path / f"scans/{k}.png")
    table = pd.DataFrame({"file": [f"{k}.png" for k in range(60)], "grade": grade})
    table.assign(patient=np.arange(60) // 2).to_csv(
        folder.path / "labels.csv", index=False
    )
    (folder.path / "scans.yaml").write_text(CONFIG)
    options = "--configfile scans.yaml --cores 1"

    assert "there is no fitted model" in folder.run(f"fit {options}", succeeds=False)
    whole = (folder.path / "scans/7.png").read_bytes()
    (folder.path / "scans/7.png").write_bytes(whole[:60])
    assert "Error: scans/7.png must be a whole" in folder.run(
        f"per_class {options}", succeeds=False
    )
    assert not (folder.results / "data").exists()
    (folder.path / "scans/7.png").write_bytes(whole)

    folder.run(f"per_class pooled {options}")
    members = np.load(folder.results / "networks/Scans/members.npy")
    assert members.shape == (5, 60, 3)
    # Only in the file's order do the predictions meet their own grades.
    assert (members.mean(axis=0).argmax(axis=1) == grade).mean() > 0.7
    folds = pd.read_csv(folder.results / "networks/Scans/cases.csv")["fold"].to_numpy()
    assert set(folds) == set(range(5))
    assert (folds[::2] == folds[1::2]).all()
    page = (folder.results / "per_class/Scans/report.html").read_text()
    assert all(
        words in page for words in ("held-out AUROC", "Miss risk", "dropout network")
    )
    assert "Usual" in folder.pooled()

    features = {
        path: path.stat().st_mtime_ns
        for path in folder.results.glob("checkpoints/image*/*/*")
    }
    assert len(features) == 60
    Image.fromarray(pixels.T).save(folder.path / "scans/7.png")
    # A damaged file in the cache is made again.
    (damaged,) = (
        path
        for path in features
        if path.stem == file_digest(folder.path / "scans/8.png")
    )
    del features[damaged]
    damaged.write_bytes(b"")
    before = pd.read_parquet(folder.results / "data/Scans.parquet")
    folder.run(f"results/smoke/data/Scans.parquet {options}")
    is_changed = (pd.read_parquet(folder.results / "data/Scans.parquet") != before).any(
        axis=1
    )
    assert np.flatnonzero(is_changed).tolist() == [7]
    assert all(path.stat().st_mtime_ns == time for path, time in features.items())

    shutil.rmtree(folder.path / ".snakemake")
    Image.new("L", (32, 32), 99).save(folder.path / "scans/9.png")
    assert "another cohorts.Scans.image_files" in folder.run(
        f"data {options}", succeeds=False
    )
