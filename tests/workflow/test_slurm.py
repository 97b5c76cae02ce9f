"""Against a real one-node SLURM, in a network namespace that reaches nothing but
itself.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from deferlab.locations import WORKFLOW

PROFILE = (
    "--profile profiles/slurm "
    "--slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
)
PAPERS_REQUEST = ("16", "60000M", "3-00:00:00")
SETTINGS = """\
ClusterName=deferlab
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/controller.pid
SlurmdPidFile={home}/node.pid
MailProg=/bin/true
MinJobAge=3600
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000
PartitionName=short Nodes=ALL Default=YES
PartitionName=long Nodes=ALL
PartitionName=day Nodes=ALL MaxTime=24:00:00
PartitionName=7 Nodes=ALL MaxTime=2:00:00 Hidden=YES
"""
# It waits whenever as many members are finished as the file `allowed` says.
STALLING_LEARNER = """\
import time
from pathlib import Path

from sklearn.linear_model import LogisticRegression


class Learner(LogisticRegression):
    def fit(self, X, y):
        finished = len(list(Path().glob("results/*/checkpoints/*/*/[0-9]*")))
        while finished >= int(Path("allowed").read_text() or 0):
            time.sleep(0.2)
        return super().fit(X, y)
"""


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "SLURM did not get there in time"
        time.sleep(0.5)
    return result


@pytest.fixture
def cluster(folder):
    """The working folder, with its commands sent to a new cluster."""
    search_path = f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin"
    missing = [
        p
        for p in ("slurmctld", "slurmd", "munged", "ip")
        if not shutil.which(p, path=search_path)
    ]
    if missing or os.geteuid():
        reason = (
            f"SLURM is absent: no {', '.join(missing)}"
            if missing
            else "SLURM needs root"
        )
        (pytest.fail if os.environ.get("DEFERLAB_REQUIRE_SLURM") else pytest.skip)(
            reason
        )

    with ExitStack() as stack:
        # munged refuses pytest's private folders.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        settings = home / "slurm.conf"
        settings.write_text(
            SETTINGS.format(host=socket.gethostname().split(".")[0], home=home)
        )
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(secrets.token_bytes(128))
        # Snakemake's job step clears SLURM's variables before it calls srun.
        (home / "srun").write_text(
            f"#!/bin/sh\nexport SLURM_CONF={settings}\n"
            f'exec {shutil.which("srun")} "$@"\n'
        )
        (home / "srun").chmod(0o755)
        folder.environment = {
            "SLURM_CONF": str(settings),
            "PATH": f"{home}:{search_path}",
        }

        folder.call("ip", "netns", "add", home.name)
        stack.callback(subprocess.run, ["ip", "netns", "delete", home.name], check=True)
        folder.prefix = ["nsenter", f"--net=/run/netns/{home.name}"]
        folder.call("ip", "link", "set", "lo", "up")
        # Name lookup gives up on a machine whose only address is 127.0.0.1.
        folder.call("ip", "address", "add", "127.0.0.2/8", "dev", "lo")

        def serve(*command):
            log = stack.enter_context((folder.path / f"{command[0]}.log").open("w"))
            environment = os.environ | folder.environment
            daemon = subprocess.Popen(
                [*folder.prefix, *command], env=environment, stderr=log
            )
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        files = (
            f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")
        )
        serve("munged", "--foreground", f"--socket={home}/munge.socket", *files)
        wait_for((home / "munge.socket").exists)
        serve("slurmctld", "-D")
        serve("slurmd", "-D")
        wait_for(lambda: "idle" in folder.start("sinfo").communicate()[0])
        yield folder
        folder.call("scancel", "--user=root")
        wait_for(lambda: not folder.call("squeue", "--noheader"))


def jobs(cluster):
    lines = cluster.call("scontrol", "--all", "--oneliner", "show", "jobs").splitlines()
    return [
        dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines if "JobId" in line
    ]


def request(job):
    return job["CPUs/Task"], job["MinMemoryNode"], job["TimeLimit"]


def test_the_profile_submits_one_large_job_per_data_set(cluster, finished):
    cluster.run(f"{PROFILE} --default-resources slurm_account=lab slurm_partition=long")
    submitted = [
        (*request(job), job["Account"], job["Partition"]) for job in jobs(cluster)
    ]
    assert submitted == [(*PAPERS_REQUEST, "lab", "long")] * 2
    assert (cluster.results / "report.html").exists()
    cluster.assert_predictions_equal(finished)


def test_what_can_never_run_is_refused_and_the_small_profile_runs(cluster):
    on_day = f"pooled {PROFILE} --max-threads 1 --default-resources slurm_partition=day"
    plain = [
        "snakemake",
        "-s",
        WORKFLOW / "Snakefile",
        "--profile",
        WORKFLOW / "profiles/slurm",
    ]
    for command in (
        [
            *plain,
            "--default-resources",
            "slurm_partition=day",
            "--config",
            "preset=smoke",
        ],
        ["env", "SBATCH_PARTITION=day", WORKFLOW / "profiles/slurm/array.sh"],
    ):
        refusal = cluster.call(*command, succeeds=False)
        assert (
            "72 hours, 16 CPUs and 60 GB, and the partition day grants at most 24 h"
            in refusal
        )
        assert "profiles/slurm-small" in refusal
    small = on_day.replace("profiles/slurm", "profiles/slurm-small")
    assert "--configfile" in cluster.run(small, 'archive="St_Mary\'s"', succeeds=False)
    assert not jobs(cluster)

    # A stand-in for the accounting database, which gives a cap of one job.
    answers = "*MaxSubmitPU) echo 'normal|1';; *) exit 1;;"
    (cluster.path / "sacctmgr").write_text(f"#!/bin/sh\ncase $* in {answers} esac")
    (cluster.path / "sacctmgr").chmod(0o755)
    cluster.environment["PATH"] = f"{cluster.path}:{cluster.environment['PATH']}"
    # A partition that is hidden, and named by a number.
    hidden = small.replace("partition=day", "partition=7")
    assert "caps submitted jobs at 1" in cluster.run(hidden, "models=[logistic]")
    first, second = jobs(cluster)
    assert request(first) == ("4", "4000M", "01:00:00")
    assert first["EndTime"] <= second["SubmitTime"]


def test_jobs_that_outlived_their_snakemake_are_named(cluster):
    cluster.results.mkdir(parents=True)
    (cluster.results / ".submitting").touch()
    job = cluster.call(
        "sbatch", "--parsable", "--hold", "--comment=rule_train", "--wrap=true"
    )
    assert f"`scancel {job.strip()}`" in cluster.run(
        f"pooled {PROFILE}", succeeds=False
    )


def test_members_are_submitted_with_small_requests(cluster):
    cluster.run(f"train {PROFILE}", "fan_out=member models=[logistic] cohorts=[]")
    assert [request(job) for job in jobs(cluster)] == [("1", "2000M", "02:00:00")] * 2


def test_a_subset_runs_and_a_forced_member_is_trained_once_more(cluster):
    first = cluster.run(f"pooled {PROFILE}", "models=[logistic] only=GBSG2")
    assert "Trained 2 members, and reused 0." in first
    again = cluster.run(f"train -F {PROFILE}", "models=[logistic] only=GBSG2,1")
    assert "Trained 1 member, and reused 0." in again
    assert [job["CPUs/Task"] for job in jobs(cluster)] == ["16", "1"]


def test_a_cancelled_and_then_timed_out_job_is_retried_from_its_checkpoints(cluster):
    def kept():
        return len(list(cluster.results.glob("checkpoints/*/slow/[0-9]*")))

    def stop(attempt, command, state):
        cluster.call(*command.format(jobs(cluster)[attempt]["JobId"]).split())
        wait_for(lambda: jobs(cluster)[attempt]["JobState"] == state)

    (cluster.path / "stalling.py").write_text(STALLING_LEARNER)
    allowed = cluster.path / "allowed"
    log = cluster.results / "logs/train/n300_p0.15_d1.0.log"
    allowed.write_text("1")
    config = (
        "learners={'slow':'stalling:Learner'} spaces={'slow':{'C':1}} models=[slow] "
        "cohorts=[]"
    )
    process = cluster.start(
        *cluster.smoke(f"pooled {PROFILE} --max-threads 1", f"{config} splits=20")
    )
    wait_for(lambda: kept() == 1)
    stop(0, "scancel {}", "CANCELLED")
    allowed.write_text("2")
    wait_for(lambda: kept() == 2)
    assert "19 members to train, 1 from checkpoints" in log.read_text()
    stop(1, "scontrol update JobId={} TimeLimit=1", "TIMEOUT")
    allowed.write_text("20")

    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    assert [job["JobState"] for job in jobs(cluster)] == [
        "CANCELLED",
        "TIMEOUT",
        "COMPLETED",
    ]
    assert "18 members to train, 2 from checkpoints" in log.read_text()
    assert cluster.pooled()["n300_p0.15_d1.0"]["n_predictions"].sum() == 20 * 60


def test_the_array_script_does_the_same_job(cluster, finished):
    cluster.environment |= {"SBATCH_ACCOUNT": "lab", "SBATCH_PARTITION": "long"}
    cluster.environment |= {"SBATCH_EXPORT": "NONE", "SBATCH_TIMELIMIT": "30"}
    script = WORKFLOW / "profiles/slurm/array.sh"
    for word, cause in (
        ("fig3", "take no target"),
        ("-n", "nothing was submitted"),
        ("-F", "takes no -f"),
    ):
        assert cause in cluster.call(
            script, word, "--config", "preset=smoke", succeeds=False
        )
    assert not jobs(cluster)
    assert not cluster.results.joinpath("data").exists()

    held = cluster.call(
        "sbatch", "--parsable", "--hold", "--job-name=deferlab", "--wrap=true"
    ).strip()
    (cluster.path / "link").symlink_to(cluster.path)
    assert f"scancel {held}" in cluster.call(
        "bash", "-c", f"cd link && {script}", succeeds=False
    )
    cluster.call("scancel", held)

    cluster.call(script, "--config", "preset=smoke")
    wait_for(lambda: not cluster.call("squeue", "--noheader"), seconds=600)
    logs = "".join(
        path.read_text() for path in cluster.path.glob("results/slurm/*.log")
    )
    assert [job["JobState"] for job in jobs(cluster)] == ["CANCELLED"] + [
        "COMPLETED"
    ] * 3, logs
    tasks = [job for job in jobs(cluster) if "ArrayTaskId" in job]
    expected = (*PAPERS_REQUEST[:2], "00:30:00", "long")
    assert [(*request(job), job["Partition"]) for job in tasks] == [expected] * 2
    assert logs.count("(Rule: train_dataset)") == 2
    assert (cluster.results / "report.html").exists()
    cluster.assert_predictions_equal(finished)


def test_each_network_is_submitted_alone(cluster):
    arrays = {
        f"{part}_images": np.zeros((8, 2, 2), np.uint8)
        for part in ("train", "val", "test")
    }
    arrays |= {name.replace("images", "labels"): np.arange(8) % 4 for name in arrays}
    np.savez(path := cluster.path / "retina.npz", **arrays)
    source = {"url": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
    config = {"neural": {"data": ".", "sources": {"retina": source}}}
    # A user's table, with a category and a gap.
    rows = [f"{k or ''},{'ab'[k % 2]},{k % 3}" for k in range(30)]
    (cluster.path / "own.csv").write_text("\n".join(["x,arm,y", *rows]))
    entry = {
        "file": "own.csv",
        "outcome": "y",
        "critical": [2],
        "network": {"epochs": 1},
    }
    config["cohorts"] = [{"name": "Own", **entry}]
    (cluster.path / "images.yaml").write_text(json.dumps(config))
    members = "results/smoke/neural/retina/kl_on/0/members.npy"
    own = "results/smoke/networks/Own/members.npy"
    cluster.run(f"{members} {own} {PROFILE} --configfile images.yaml")
    assert sorted(map(request, jobs(cluster))) == [
        ("1", "4000M", "01:00:00"),
        ("1", "8000M", "12:00:00"),
    ]
    assert np.load(cluster.path / own).shape == (5, 30, 3)
    assert np.load(cluster.path / members).shape == (5, 8, 4)
