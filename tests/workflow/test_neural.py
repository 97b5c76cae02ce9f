"""The neural target, on made-up images that a server on loopback offers."""

import gzip
import hashlib
import os
import re

import numpy as np
import pandas as pd
import pytest
import yaml

from deferlab.locations import WORKFLOW

ONE_NETWORK = "results/smoke/neural/retina/kl_on/1/members.npy"
WITHOUT_THE_EXTRA = """
import sys
from importlib.machinery import PathFinder

class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, *others):
        is_hidden = name in ("jax", "optax", "pooch", "huggingface_hub")
        return None if is_hidden else super().find_spec(name, *others)

sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
"""


@pytest.fixture
def images(folder, website):
    """The arguments that point every source at the made-up images."""
    rng = np.random.default_rng(0)
    sources = {}

    def offer(key, name, checked=None):
        content = checked or (website.folder / name).read_bytes()
        sha256 = hashlib.sha256(content).hexdigest()
        sources[key] = {"url": f"{website.url}/{name}", "sha256": sha256}

    def pixels(n, *channels):
        return rng.integers(256, size=(n, 28, 28, *channels), dtype=np.uint8)

    # Fashion grades takes 7,000 of the first class.
    for part, counts in (
        ("train", [7000, 1, 600, 700, 1, 1, 1700]),
        ("test", [10] * 10),
    ):
        labels = rng.permutation(
            np.repeat(np.arange(len(counts), dtype=np.uint8), counts)
        )
        for kind, header, values in (
            ("images", 16, pixels(len(labels))),
            ("labels", 8, labels),
        ):
            key = f"fashion_{part}_{kind}"
            (website.folder / key).write_bytes(
                gzip.compress(bytes(header) + values.tobytes(), 0)
            )
            offer(key, key, values.tobytes())
    np.savez(website.folder / "kmnist.npz", pixels(100))
    offer("kmnist", "kmnist.npz")
    retina = {f"{part}_images": pixels(50, 3) for part in ("train", "val", "test")}
    retina |= {
        name.replace("images", "labels"): np.c_[np.arange(50) % 5] for name in retina
    }
    np.savez(website.folder / "retina.npz", **retina)
    offer("retina", "retina.npz")
    (folder.path / "images.yaml").write_text(
        yaml.safe_dump({"neural": {"sources": sources}})
    )
    return "--configfile images.yaml"


def remove_extra(folder, wheel):
    (folder.path / "sitecustomize.py").write_text(WITHOUT_THE_EXTRA)
    folder.environment["PYTHONPATH"] = f"{folder.path}{os.pathsep}{wheel['PYTHONPATH']}"


def refusal(folder, arguments, config=""):
    output = folder.run(arguments, config, succeeds=False)
    assert "Traceback" not in output
    (line,) = re.findall(r"^Error: .*", output, re.MULTILINE)
    return line


def test_every_rule_runs_from_a_wheel(folder, images, wheel):
    folder.environment |= wheel
    output = folder.run(f"neural --cores 2 {images}")
    neural = folder.results / "neural"
    assert f"The report is {neural / 'report.html'}" in output
    assert "Not the paper&#39;s protocol" in (neural / "report.html").read_text()
    assert np.load(neural / "shift/kl_on/0/kmnist.npy").shape == (5, 100, 10)
    clean, noisy = (
        np.load(neural / f"frozen/kl_on/{x}/0/members.npy") for x in (0, 0.3)
    )
    assert not np.array_equal(clean, noisy)

    labels = "--labels results/smoke/neural/images/retina/labels.npy --critical 2,3"
    folder.call(
        *f"deferlab decompose {ONE_NETWORK} {labels} --resamples 20 --out one".split()
    )
    keys = ["rule", "policy", "metric"]
    ours = pd.read_parquet(neural / "measures/policies.parquet").query(
        "experiment == 'retina' and posterior == 'kl_on' and seed == 1"
    )
    both = pd.read_csv(folder.path / "one/policies.csv").merge(
        ours, on=keys, how="left"
    )
    np.testing.assert_allclose(both["value"], both["estimate"])

    # A lost network costs itself alone, and comes back the same.
    members = (folder.path / ONE_NETWORK).read_bytes()
    assert members != (neural / "retina/kl_on/0/members.npy").read_bytes()
    (folder.path / ONE_NETWORK).unlink()
    assert "Done: 1/1 jobs" in folder.run(f"{ONE_NETWORK} --cores 1 {images}")
    assert (folder.path / ONE_NETWORK).read_bytes() == members


def test_a_missing_or_changed_file_stops_the_run_before_any_job(
    folder, images, website
):
    (website.folder / "retina.npz").unlink()
    path = folder.path / "data/images/retina.npz"
    assert f"save it as {path}" in refusal(folder, f"{ONE_NETWORK} {images}")
    path.write_bytes(b"another file")
    assert "retina.npz fails its checksum" in refusal(folder, f"{ONE_NETWORK} {images}")
    assert not (folder.results / "neural").exists()


def test_the_other_experiments_finish_without_a_set_or_the_backbone(
    folder, images, website
):
    for name in ("kmnist.npz", "retina.npz"):
        (website.folder / name).rename(folder.path / name)
    # The hub is the server on loopback, which has no model.
    folder.environment |= {
        "HF_ENDPOINT": website.url,
        "HF_HUB_CACHE": str(folder.path / "hub"),
    }
    output = folder.run(f"neural --cores 2 {images}")
    neural = folder.results / "neural"
    page = (neural / "report.html").read_text()
    for name in ("kmnist.npz", "retina.npz", "model.safetensors"):
        assert f"save it as {folder.path}/data/images/{name}" in page
    assert "RetinaMNIST is left out" in " ".join(output.split())
    verdicts = pd.read_csv(neural / "reproduction.csv")
    assert set(verdicts["experiment"].dropna()) == {"grades", "end_to_end"}
    assert "kmnist.npz" in refusal(folder, f"perclass_fig12 {images}")

    (folder.path / "kmnist.npz").rename(folder.path / "data/images/kmnist.npz")
    folder.run(f"neural --cores 2 {images}")
    assert "kmnist.npz" not in (neural / "report.html").read_text()
    assert (neural / "figures/shift_scores.png").exists()


def test_without_the_extra_only_the_shipped_results_can_be_drawn(folder, images, wheel):
    remove_extra(folder, wheel)
    assert "run `make install-neural`" in refusal(folder, f"neural {images}")

    shipped = "preset=paper predictions=archive"
    (folder.path / "small.yaml").write_text(
        "grid: {n: [300], prior: [0.1], d: [1.0]}\ncohorts: []"
    )
    folder.run("perclass_fig4 --configfile small.yaml", shipped)
    neural = folder.path / "results/paper-archive/neural"
    assert (neural / "figures/retina_agreement.pdf").exists()
    assert not (neural / "figures/shift.pdf").exists()

    output = folder.run("--configfile small.yaml", shipped)
    index = neural.with_name("index.html")
    assert output.strip().endswith(f"Start with both papers at {index}")
    links = re.findall(r'<a href="(.*?)"', index.read_text())
    assert links == ["report.html", "neural/report.html"]
    assert "On our stand-ins for their other data" in index.read_text()
    assert "no network was trained" in (neural / "report.html").read_text()
    drawn = {path.stem for path in neural.glob("figures/*.pdf")}
    assert drawn >= {
        "shift",
        "rho",
        "confusion",
        "noise",
        "retina_curves",
        "retina_signatures",
    }

    verdicts = pd.read_csv(neural / "reproduction.csv")
    assert verdicts["ci_high"].notna().all()
    figures = verdicts[verdicts["minus"].isna()]
    published = pd.read_csv(WORKFLOW / "resources/neural/published.csv")
    assert len(figures.drop_duplicates(["topic", "metric", "score", "noise"])) == len(
        published
    )
