import re
import shutil
import sys
import tomllib

import pandas as pd
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from deferlab.locations import WORKFLOW

PYPROJECT = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())
BUNDLED = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
LOCK = (WORKFLOW / "envs/requirements.txt").read_text()
PINS = [line.removesuffix(" \\") for line in LOCK.splitlines() if line[:1].isalnum()]


def test_the_lock_has_hashes_and_no_urls_and_meets_the_projects_requirements():
    assert "://" not in LOCK
    assert len(re.findall(r"^\w.*\\\n +--hash=sha256:", LOCK, re.MULTILINE)) == len(
        PINS
    )
    locked = dict(pin.split(" ")[0].split("==") for pin in PINS)
    project = PYPROJECT["project"]
    for text in project["dependencies"] + project["optional-dependencies"]["dev"]:
        requirement = Requirement(text)
        assert locked[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_wheel_asks_for_the_xgboost_that_users_have_and_the_lock_for_no_cuda():
    required = {Requirement(text).name for text in PYPROJECT["project"]["dependencies"]}
    assert "xgboost" in required
    assert "xgboost-cpu" not in required
    assert "nvidia" not in LOCK


def test_conda_and_apptainer_hold_the_locks_pins():
    conda = yaml.safe_load((WORKFLOW / "envs/environment.yaml").read_text())
    assert conda["dependencies"] == ["python=3.11", "pip", {"pip": PINS}]
    image = (WORKFLOW / "envs/deferlab.def").read_text()
    assert "envs/requirements.txt /opt/requirements.txt" in image
    assert re.findall(r"pip install .*", image) == [
        "pip install --no-cache-dir --require-hashes --requirement "
        "/opt/requirements.txt --no-deps"
    ]


def test_an_installation_from_a_git_url_carries_the_workflow_and_the_archive(folder):
    """pip builds a wheel from the clone. test_extending.py follows a whole study from a
    wheel.
    """
    source = folder.path / "source"
    source.mkdir()
    for name in ("src", *BUNDLED, "pyproject.toml", "README.md", ".gitignore"):
        (shutil.copytree if (WORKFLOW / name).is_dir() else shutil.copy)(
            WORKFLOW / name, source / name
        )
    git = [
        "git",
        "-C",
        source,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
    ]
    for command in ("init", "add .", "commit --no-gpg-sign --message=test"):
        folder.call(*git, *command.split())
    folder.install_wheel(f"git+{source.as_uri()}")
    code = "from deferlab.provenance import commit; print(commit())"
    assert folder.call(sys.executable, "-c", code) == folder.call(
        *git, "rev-parse", "HEAD"
    )
    assert (folder.path / "site/snakemake_logger_plugin_deferlab").is_dir()
    code = "from deferlab.config import WORKFLOW; print(WORKFLOW)"
    assert (
        folder.call(sys.executable, "-c", code).strip()
        == f"{folder.path}/site/deferlab/bundled"
    )

    config = (
        "preset=paper predictions=archive grid={'n':[300],'prior':[0.1],'d':[0.5,3]} "
        "cohorts=[]"
    )
    assert "Done: 5/5 jobs" in folder.run("fig3 --cores 2", config)
    results = folder.path / "results/paper-archive"
    assert (results / "figures/fig3.pdf").exists()
    assert pd.read_csv(results / "metrics/n300/phase_diagram.csv")["d"].tolist() == [
        0.5,
        3,
    ]
