"""Subsets and forces, as a learner that counts its own fits sees them."""

import os
import signal
import time

import pandas as pd
import pytest

from deferlab import InputError
from deferlab.config import resolve
from deferlab.launch.design import Design
from deferlab.launch.subset import Subset

# It waits while the file `stall` has a number that the fits have reached.
LEARNER = """\
import time
from pathlib import Path

from sklearn.linear_model import LogisticRegression


class Counting(LogisticRegression):
    def fit(self, X, y):
        stall = Path("stall")
        while stall.exists() and Path("fits").stat().st_size >= int(stall.read_text()):
            time.sleep(0.1)
        with open("fits", "a") as file:
            file.write(".")
        return super().fit(X, y)
"""
CONFIG = """
learners: {counting: "mine:Counting"}
models: [counting]
calibration_folds: 2
threads: 1
grid: {n: [60], prior: [0.3], d: [1.0, 2.0]}
"""
# Before any job, a learner of the user's is fitted once to check it. A member takes two
# fits.
CHECK = 1
MEMBER = 2
MEMBER_FILE = "results/smoke/members/GBSG2/counting/01.parquet"


@pytest.fixture
def trained(folder):
    (folder.path / "mine.py").write_text(LEARNER)
    (folder.path / "mine.yaml").write_text(CONFIG)

    def trained(arguments, config):
        """How many members the learner saw. The run must say the same."""
        (folder.path / "fits").write_text("")
        output = folder.run(f"{arguments} --cores 1 --configfile mine.yaml", config)
        n_members, rest = divmod(
            len((folder.path / "fits").read_text()) - CHECK, MEMBER
        )
        assert rest == 0
        assert (
            f"Trained {n_members} member" in output or "No member was trained" in output
        )
        return n_members

    return trained


@pytest.mark.parametrize("fan_out", ["member", "model", "dataset", "row"])
def test_the_four_commands(folder, trained, fan_out):
    config = f"fan_out={fan_out}"
    assert trained("pooled", f"{config} only=GBSG2") == 2
    assert list(folder.pooled()) == ["GBSG2"]
    assert trained("-F train", f"{config} only=GBSG2,counting,1") == 1
    assert trained("-F train", f"{config} only=n60_p0.30*") == 4
    other = folder.results / "checkpoints/GBSG2/counting/00.parquet"
    before = other.read_bytes()
    assert trained(f"-f {MEMBER_FILE}", config) == 1
    # A checkpoint records when it was trained.
    assert other.read_bytes() == before


def test_narrow_subsets_other_forces_and_a_new_folder(folder, trained):
    assert trained("train", "fan_out=row only=n60_p0.30_d2.0,0") == 1
    assert trained("pooled", "fan_out=row only=n60_p0.30_d2.0") == 1
    assert trained("pooled", "fan_out=row") == 4
    assert trained("pooled", "fan_out=row only=GBSG2,1") == 0
    assert trained("-f train", "fan_out=row only=GBSG2") == 2
    assert trained("pooled -R train_row", "fan_out=row only=1") == 2
    assert trained("-F results/smoke/pooled/n60_p0.30_d1.0.parquet", "fan_out=row") == 2
    assert trained("pooled", "fan_out=row results=second") == 0
    assert trained("pooled -F", "fan_out=row results=third only=GBSG2") == 2


@pytest.mark.parametrize("again", ["pooled -F", "pooled"])
def test_a_forced_run_that_is_killed_resumes(folder, trained, again):
    assert trained("pooled", "fan_out=dataset") == 6
    (folder.path / "fits").write_text("")
    (folder.path / "stall").write_text(str(CHECK + 3 * MEMBER))
    words = folder.smoke(
        "pooled -F --cores 1 --configfile mine.yaml", "fan_out=dataset"
    )
    process = folder.start(*words)

    def n_marks():
        return len(list(folder.results.glob("checkpoints/*/*/*.discarded")))

    while len((folder.path / "fits").read_text()) < CHECK + 3 * MEMBER or n_marks() > 3:
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    (folder.path / "stall").unlink()
    folder.run("--unlock --configfile mine.yaml", "fan_out=dataset")
    assert trained(again, "fan_out=dataset") == 3
    assert n_marks() == 0


def subset(only):
    return Subset.of(Design(resolve({"only": only}), {}))


def test_words_of_a_kind_add_up_and_kinds_intersect():
    found = subset("trace, cost,svc,logistic,3,07")
    assert (found.datasets, found.models, found.splits) == (
        ["TRACE", "cost"],
        ["logistic", "svc"],
        [3, 7],
    )
    assert len(subset("n300_p0.10*").datasets) == 4
    assert (len(subset(3).datasets), subset(3).splits) == (59, [3])


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("TRAC", "did you mean 'TRACE'"),
        ("xgb00st", "did you mean 'xgboost'"),
        (30, "splits 0 to 29"),
    ],
)
def test_a_wrong_word_is_refused_with_the_nearest_name(word, cause):
    with pytest.raises(InputError, match=cause):
        subset(word)


def test_a_users_generator_may_use_a_pool_and_the_global_seed(folder):
    (folder.path / "random.py").write_text("raise SystemExit('a stray file was run')")
    (folder.path / "mine.py").write_text(
        "from multiprocessing import Pool\n"
        "import numpy as np\n"
        "def draw(n, prior, d, rng):\n"
        "    with Pool(1) as pool:\n"
        "        y = np.arange(n) < pool.apply(round, [n * prior])\n"
        "    return np.random.normal(size=(n, 2)), y\n"
    )
    folder.run("data", "generator=mine:draw replicates=2 cohorts=[] fan_out=row")
    assert (
        len(
            {pd.read_parquet(path).iloc[0, 0] for path in folder.results.glob("data/*")}
        )
        == 2
    )
