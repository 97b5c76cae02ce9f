"""The manual's config for MIMIC-III, on a made-up table of that shape."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from deferlab.locations import WORKFLOW

PAGE = (WORKFLOW / "docs/papers-data.md").read_text()
CONFIG = re.search(r"```yaml\n(# mimic.yaml\n.*?)```", PAGE, re.S)[1]


def stays():
    """Newborns differ in a quarter of the 44 features, and have no outcome."""
    rng = np.random.default_rng(0)
    kind = rng.choice(["EMERGENCY", "ELECTIVE", "NEWBORN"], 800, p=[0.6, 0.2, 0.2])
    values = rng.normal(size=(800, 44))
    died = pd.Series(values[:, :3].sum(axis=1) + rng.normal(size=800) > 2.8).astype(
        "Int64"
    )
    values[kind == "NEWBORN", 20:31] += 6
    table = pd.DataFrame(values.round(3)).add_prefix("x")
    return table.assign(
        subject_id=np.arange(800),
        admission_type=kind,
        died=died.mask(kind == "NEWBORN"),
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory, new_folder):
    folder = new_folder(tmp_path_factory.mktemp("mimic"))
    stays().to_csv(folder.path / "stays.csv", index=False)
    config = yaml.safe_load(CONFIG)
    config["cohorts"][0]["network"] |= {"noise": [0.3], "epochs": 10}
    (folder.path / "mimic.yaml").write_text(yaml.safe_dump(config))
    folder.run("--configfile mimic.yaml")
    return folder.results


def entropies(members):
    """Each case's MI, and its members' mean entropy."""
    members = members.astype(float)
    aleatoric = -(members * np.log(members)).sum(axis=2).mean(axis=0)
    mean = members.mean(axis=0)
    return -(mean * np.log(mean)).sum(axis=1) - aleatoric, aleatoric


def test_the_shift_is_a_mean_over_folds_with_one_network_on_both_sides(results):
    networks = results / "networks/MIMIC-III"
    members = np.load(networks / "members.npy")
    fold = pd.read_csv(networks / "cases.csv")["fold"]
    aurocs = []
    for k, external in enumerate(np.load(networks / "external.npy")):
        familiar = entropies(members[:, fold == k])[0]
        shifted = entropies(external)[0]
        is_shifted = np.arange(len(familiar) + len(shifted)) >= len(familiar)
        aurocs.append(roc_auc_score(is_shifted, np.r_[familiar, shifted]))
    assert len(shifted) == (stays()["admission_type"] == "NEWBORN").sum()
    table = pd.read_csv(results / "per_class/MIMIC-III/shift.csv").set_index("score")
    assert table.at["mi", "auroc"] == pytest.approx(np.mean(aurocs), abs=1e-6)
    assert list(table.index) == ["neg_msp", "mi", "eu_var", "c_sum", "c_0", "c_1"]


def test_r_rel_is_as_by_hand(results):
    networks = results / "networks/MIMIC-III"
    clean = np.mean(entropies(np.load(networks / "members.npy")), axis=1)
    noisy = np.mean(entropies(np.load(networks / "noise/0.3/members.npy")), axis=1)
    of_mi, of_aleatoric = noisy / clean - 1
    table = pd.read_csv(results / "per_class/MIMIC-III/noise.csv").set_index(
        ["noise", "score"]
    )
    assert table.at[(0.3, "mi"), "r_rel"] == pytest.approx(
        of_mi / of_aleatoric, rel=1e-4
    )


def test_without_critical_classes_the_page_has_the_experiments_and_no_policies(results):
    page = (results / "per_class/MIMIC-III/report.html").read_text()
    titles = re.findall(r"<h2>(.*?)</h2>", page)
    assert {
        "Are the shifted cases unfamiliar?",
        "Label noise",
        "The sum of C against MI",
    } < set(titles)
    assert "The policies" not in titles
    assert "weighted to count alike" in page
