"""What Snakemake has no option or plugin interface for, done through its private names.

A job's imports cost more than its work, so a local job is a fork of one process that has done
them. The limit on the rate of jobs leaves a timer running for each, and `--local-cores` is ignored.
Under any other series of Snakemake than the tested one, nothing here applies.
"""

import json
import multiprocessing
import os
import re
import runpy
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

SERIES = "9.27."
# `deferlab run` sets this to 1, unless the user has set it to 0.
SWITCH = "DEFERLAB_FAST_START"
# Tells the warm process what to load.
WANTED = "DEFERLAB_WARM"
# Starting a process reads the others' statuses. Of two threads that read one, the second gets 255.
_STATUSES = threading.Lock()


def apply(workflow: Any, most_submitted: int | None = None) -> bool:
    """Call this as the run starts. Returns whether this is the tested series."""
    import snakemake

    if not snakemake.__version__.startswith(SERIES):
        return False
    scheduler = workflow.scheduler
    if not workflow.local_exec:
        cores = workflow.resource_settings.local_cores
        scheduler._local_executor.pool = ThreadPoolExecutor(cores)
    if most_submitted:
        scheduler.resources["_nodes"] = min(scheduler.resources["_nodes"], most_submitted)
    if os.environ.get(SWITCH) == "1" and sys.platform == "linux":
        _fork_scripts([job for job in workflow.dag.needrun_jobs() if job.is_local])
        if workflow.local_exec:
            scheduler.job_rate_limiter = None
    return True


def _fork_scripts(jobs: list[Any]) -> None:
    from snakemake.script import PythonScript

    os.environ[WANTED] = json.dumps(_wanted(jobs))
    in_new_process = PythonScript.execute_script
    multiprocessing.set_forkserver_preload([f"{__package__}.warm"])

    def execute_script(script: Any, fname: str, edit: bool = False) -> None:
        # The warm process has loaded its libraries with one thread each.
        elsewhere = script.conda_env, script.container_img, script.env_modules, script.bench_record
        if script.threads > 1 or any(elsewhere):
            in_new_process(script, fname, edit)
            return
        if status := run_in_fork(fname, script.resources.get("tmpdir")):
            raise subprocess.CalledProcessError(status, fname)

    PythonScript.execute_script = execute_script


def run_in_fork(script: str, tmpdir: str | None = None) -> int | None:
    """The script's exit status. Several threads may call this at once."""
    job = multiprocessing.get_context("forkserver").Process(target=_run, args=(script, tmpdir))
    with _STATUSES:
        job.start()
    wait([job.sentinel])
    with _STATUSES:
        job.join()
        return job.exitcode


def _wanted(jobs: list[Any]) -> dict[str, Any]:
    """Only deferlab's own modules and learners, so a user's code is read afresh by each job."""
    modules: set[str] = set()
    recipes: dict[str, Any] = {}
    for job in {job.rule.name: job for job in jobs if job.is_script and job.threads == 1}.values():
        source = Path(str(job.rule.basedir), job.rule.script).read_text(encoding="utf-8")
        modules |= set(re.findall(r"^from (deferlab\S*) import", source, re.MULTILINE))
        modules.add(job.params.get("maker", "deferlab").partition(":")[0])
    for job in jobs:
        if re.match("train_|under_", job.rule.name) and job.threads == 1:
            recipes |= {fields["model"]: fields for fields, _ in job.params.get("recipes", [])}
    return {
        "modules": sorted(name for name in modules if name.partition(".")[0] == "deferlab"),
        "recipes": [fields for fields in recipes.values() if not fields["classifier"]],
    }


def _run(script: str, tmpdir: str | None) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_end_with_snakemake, daemon=True).start()
    if tmpdir:
        os.environ.update(dict.fromkeys(("TMPDIR", "TMP", "TEMPDIR", "TEMP"), tmpdir))
    runpy.run_path(script, run_name="__main__")


def _end_with_snakemake() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
