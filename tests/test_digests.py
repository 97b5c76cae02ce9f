"""A hash of code follows what is really imported, and only its statements."""

import shutil

import pytest

from deferlab import digests
from deferlab.digests import PACKAGE, code_digest
from deferlab.ensemble.learners import LEARNERS
from deferlab.ensemble.recipe import Recipe

FILES = {
    "mine/__init__.py": "",
    "mine/scores.py": (
        '"""Scores."""\nfrom . import near\ndef gap():\n    "Old."\n    import far\n'
    ),
    "mine/near.py": (
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import unused\n"
    ),
    "far.py": "import numpy, mine.scores\nSCALE = 1\n",
    "unused.py": "SCALE = 1\n",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("mine/scores.py", "Scores.", "Reworded.", False),
        ("mine/scores.py", '"Old."', "# A comment.\n", False),
        ("mine/near.py", "import TYPE", "import Any, TYPE", True),
        ("far.py", "SCALE = 1", "SCALE = 2", True),
        ("far.py", "SCALE = 1", "\nSCALE = (1)", False),
        ("unused.py", "SCALE = 1", "SCALE = 2", False),
    ],
)
def test_an_edit_to_a_users_module(tmp_path, monkeypatch, file, old, new, changes):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    before = code_digest("mine.scores:gap")
    (tmp_path / file).write_text(FILES[file].replace(old, new))
    assert (code_digest("mine.scores:gap") != before) == changes


def test_an_installed_learner_counts_by_its_version(monkeypatch):
    before = code_digest("lightgbm:LGBMClassifier")
    monkeypatch.setattr(digests.metadata, "version", lambda _: "99")
    assert code_digest("lightgbm:LGBMClassifier") != before


@pytest.mark.parametrize(
    ("module", "retrained"),
    [
        ("ensemble/kernels/lanes.py", {"xgboost", "random_forest", "extra_trees"}),
        ("ensemble/kernels/extra_trees.py", {"extra_trees"}),
        ("ensemble/fast/svc.py", {"svc"}),
        ("ensemble/splits.py", set(LEARNERS)),
        ("config/schema.py", set()),
        ("checks.py", set()),
        ("errors.py", set()),
        ("storage.py", set()),
        ("selective/methods.py", set()),
    ],
)
def test_a_statement_retrains_the_models_that_run_it(
    tmp_path, monkeypatch, module, retrained
):
    before = {model: Recipe(model, {}).code_digest() for model in LEARNERS}
    copy = shutil.copytree(PACKAGE, tmp_path / "deferlab")
    (copy / module).write_text((copy / module).read_text() + "EDITED = True\n")
    monkeypatch.setattr(digests, "PACKAGE", copy)
    monkeypatch.chdir(tmp_path)
    assert {
        m for m in LEARNERS if Recipe(m, {}).code_digest() != before[m]
    } == retrained
