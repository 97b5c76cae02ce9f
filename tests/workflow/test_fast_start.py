"""Jobs that are forks of one warm process behave as those that start afresh."""

import json
import os
import signal
import time

import psutil
import pytest
import snakemake

from snakemake_logger_plugin_deferlab import patches

SMALL = "cohorts=[] fan_out=dataset threads=1"
CROWD = """\
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from snakemake_logger_plugin_deferlab import patches

multiprocessing.set_forkserver_preload([patches.__name__, "pkgutil"])
print(set(ThreadPoolExecutor(8).map(patches.run_in_fork, ["job.py"] * 500)))
"""
# It reports how its job was started, and then waits for as long as the file `stall` exists.
LEARNER = """\
import json, os, sys, time
from pathlib import Path

from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info

VERSION = 1
POOLS = sorted({pool["num_threads"] for pool in threadpool_info()})


class Learner(DummyClassifier):
    def fit(self, X, y):
        if len(y) > 40:
            is_fork = "snakemake_logger_plugin_deferlab.warm" in sys.modules
            seen = [VERSION, is_fork, os.environ["OMP_NUM_THREADS"], POOLS]
            Path("seen.json").write_text(json.dumps(seen))
            while Path("stall").exists():
                time.sleep(0.05)
        return super().fit(X, y)
"""
OWN = f"{SMALL} models=[mine] learners={{'mine':'mine:Learner'}} splits=1"


@pytest.fixture
def cold(folder, new_folder):
    """The same folder, where the only forks are the workflow's own."""
    return new_folder(folder.path, warm={})


def seen(folder):
    return json.loads((folder.path / "seen.json").read_text())


def test_the_patches_apply_to_the_pinned_snakemake():
    """The other tests here, and those on SLURM, fail if a patched name moves."""
    assert snakemake.__version__.startswith(patches.SERIES)


def test_results_are_the_same_to_the_byte_without_it(finished, cold):
    cold.environment["DEFERLAB_FAST_START"] = "0"
    cold.run("fig3 --cores 2", "fan_out=dataset threads=1")
    made = [
        path
        for kind in ("pooled", "metrics/*", "figures")
        for path in cold.results.glob(f"{kind}/*")
    ]
    assert len(made) == 7
    for path in made:
        twin = finished.results / path.relative_to(cold.results)
        assert path.read_bytes() == twin.read_bytes(), path


def test_an_edited_plug_in_takes_effect_and_a_job_keeps_its_own_threads(folder, cold):
    (folder.path / "mine.py").write_text(LEARNER)
    cold.environment |= {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    cold.run("pooled", OWN)
    assert seen(folder) == [1, True, "1", [1]]
    (folder.path / "mine.py").write_text(LEARNER.replace("VERSION = 1", "VERSION = 22"))
    folder.run("pooled", OWN)
    assert seen(folder)[:2] == [22, True]
    (folder.path / "mine.py").write_text(LEARNER.replace("VERSION = 1", "VERSION = 333"))
    folder.run("pooled --cores 2", f"{OWN} threads=2")
    assert seen(folder)[:3] == [333, False, "2"]


@pytest.mark.parametrize("by_keyboard", [True, False])
def test_no_process_outlives_a_stopped_run(folder, by_keyboard):
    (folder.path / "mine.py").write_text(LEARNER)
    (folder.path / "stall").touch()
    process = folder.start(*folder.smoke("pooled", OWN))
    while not (folder.path / "seen.json").exists():
        assert process.poll() is None
        time.sleep(0.05)
    children = psutil.Process(process.pid).children(recursive=True)
    if by_keyboard:
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    # Every child holds this pipe, so it closes only when the last has ended.
    output = process.communicate(timeout=60)[0]
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    if by_keyboard:
        assert output.endswith("give the same command again: finished work is kept.\n")
        assert "Traceback" not in output
        assert "failed" not in output
        (folder.path / "stall").unlink()
        folder.run("pooled", OWN)
        assert folder.pooled()


def test_jobs_that_end_as_others_start_keep_their_status(cold):
    """Without the lock, about one in a hundred seems to fail."""
    (cold.path / "job.py").write_text("raise SystemExit(3)")
    assert cold.call("python", "-c", CROWD) == "{3}\n"
