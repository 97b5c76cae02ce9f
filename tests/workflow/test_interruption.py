import os
import signal
import time

import pandas as pd
import pytest

from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.members import train_member
from deferlab.ensemble.recipe import Recipe

NAME = "n300_p0.15_d1.0"
SPLITS = 20
TARGET = f"results/smoke/pooled/{NAME}.parquet"
CONFIG = f"fan_out=dataset threads=1 models=[logistic] cohorts=[] splits={SPLITS}"


@pytest.mark.parametrize("time_out", [False, True])
def test_a_killed_job_redoes_only_what_was_in_flight(folder, time_out):
    def checkpoints():
        paths = folder.results.glob(f"checkpoints/{NAME}/logistic/[0-9]*.parquet")
        return {path: path.read_bytes() for path in paths}

    process = folder.start(*folder.smoke(TARGET, CONFIG))
    while len(checkpoints()) < 3 and process.poll() is None:
        time.sleep(0.01)
    # At a time limit, a scheduler asks first.
    if time_out:
        os.killpg(process.pid, signal.SIGTERM)
        time.sleep(0.1)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    kept = checkpoints()
    assert 3 <= len(kept) < SPLITS

    folder.run("--unlock", CONFIG)
    folder.run(TARGET, CONFIG)
    assert checkpoints().items() >= kept.items()
    log = (folder.results / f"logs/train/{NAME}.log").read_text()
    assert log.count("trained logistic") == SPLITS - len(kept)

    dataset = generate(Condition(300, 0.15, 1.0))
    recipe = Recipe.of(resolve({"preset": "smoke"}).training(), "logistic")
    for split in range(SPLITS):
        resumed = pd.read_parquet(
            folder.results / f"members/{NAME}/logistic/{split:02}.parquet"
        )
        assert resumed.equals(train_member(dataset, recipe, split))


def test_a_failed_jobs_traceback_is_in_its_log(copy):
    (copy.results / "pooled/GBSG2.parquet").write_text("not Parquet")
    target = "results/smoke/metrics/GBSG2/curves.csv"
    output = copy.run(f"{target} --force", "fan_out=dataset threads=1", succeeds=False)
    log = "results/smoke/logs/measure/GBSG2_curves.log"
    assert f"traceback in {log}" in output
    assert "Traceback" in (copy.path / log).read_text()
    assert not (copy.path / target).exists()


def test_ctrl_c_ends_in_one_line_and_leaves_no_process(folder):
    config = CONFIG.replace(f"splits={SPLITS}", "splits=1000")
    process = folder.start(*folder.smoke(TARGET, config))
    while not list(folder.results.glob("checkpoints/*/logistic/*")):
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    # Every child holds this pipe, so it closes only when the last has ended.
    output = process.communicate(timeout=60)[0]
    assert output.endswith("give the same command again: finished work is kept.\n")
    assert "Traceback" not in output
    assert "failed" not in output
