import fcntl
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pytest

from deferlab.locations import WORKFLOW


@dataclass
class Folder:
    """A user's working folder, in which `deferlab run` is called."""

    path: Path
    environment: dict = field(default_factory=dict)
    prefix: list = field(default_factory=list)

    @property
    def results(self):
        return self.path / "results/smoke"

    @property
    def variables(self):
        search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return os.environ | {"PATH": search_path} | self.environment

    def start(self, *command, output=subprocess.PIPE):
        """A process of its own, which a test can signal."""
        return subprocess.Popen(
            [*self.prefix, *map(str, command)],
            cwd=self.path,
            env=self.variables,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def call(self, *command, succeeds=True):
        process = self.start(*command)
        output = process.communicate(timeout=1500)[0]
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    @staticmethod
    def smoke(arguments="", config=""):
        settings = {"preset": "smoke"} | dict(
            pair.split("=", 1) for pair in config.split()
        )
        pairs = [f"{key}={value}" for key, value in settings.items()]
        return ["deferlab", "run", *arguments.split(), "--config", *pairs]

    def run(self, arguments="", config="", succeeds=True):
        return self.call(*self.smoke(arguments, config), succeeds=succeeds)

    def plan(self, arguments="", config=""):
        """How many jobs of each rule a run would start."""
        output = self.run(f"{arguments} --dry-run --quiet rules", config)
        return {
            rule: int(n)
            for rule, n in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)
        }

    def install_wheel(self, source):
        """From now on, use a deferlab that was built as a wheel and installed in this
        folder.
        """
        offline = ["--no-deps", "--no-build-isolation", "--no-index"]
        self.call(
            sys.executable, "-m", "pip", "install", *offline, "--target", "site", source
        )
        self.environment["PYTHONPATH"] = str(self.path / "site")

    def pooled(self):
        return {
            path.stem: pd.read_parquet(path) for path in self.results.glob("pooled/*")
        }

    def assert_predictions_equal(self, other):
        ours = self.pooled()
        theirs = other.pooled()
        assert ours
        for name, table in ours.items():
            pd.testing.assert_frame_equal(table, theirs[name], check_exact=True)


@pytest.fixture(scope="session")
def new_folder(_compiled):
    return Folder


@pytest.fixture
def folder(tmp_path, new_folder):
    return new_folder(tmp_path)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory, new_folder):
    """The variable under which deferlab comes from a wheel, and not from the
    checkout.
    """
    folder = new_folder(tmp_path_factory.mktemp("wheel"))
    folder.install_wheel(WORKFLOW)
    return folder.environment


@pytest.fixture(scope="session")
def finished(shared, new_folder):
    """A whole smoke run, made once for all of pytest's workers.

    Tests must not change it.
    """
    path = shared / "finished"
    path.mkdir(exist_ok=True)
    with (shared / "finished.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (path / "output.txt").exists():
            output = new_folder(path).run(
                "all per_class --cores 2", "fan_out=dataset threads=1"
            )
            (path / "output.txt").write_text(output)
    return new_folder(path)


@pytest.fixture
def copy(finished, tmp_path, new_folder):
    """The finished run, with its times and Snakemake's records, for a test to
    change.
    """
    shutil.copytree(finished.path, tmp_path / "copy", symlinks=True)
    return new_folder(tmp_path / "copy")
