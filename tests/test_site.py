"""What is read from a SLURM site, whose commands are stood in for by scripts."""

import os

import pytest
import yte

from deferlab.launch.site import Site
from deferlab.locations import WORKFLOW

ANSWERS = {
    "sacctmgr": """
case $* in
  *"show qos"*) printf 'normal|\\nfast|7\\nsmall|3\\n';;
  *"show user"*) echo lab;;
  *"show assoc"*)
    printf 'closed||0||normal\\nlab||50||normal,fast\\nlab|gpu|20||normal\\n';;
esac""",
    "scontrol": """
echo PartitionName=main Default=YES QoS=N/A
echo PartitionName=gpu Default=NO QoS=N/A
echo PartitionName=debug Default=NO QoS=small""",
    "sinfo": "printf 'main*|5:00:00|8|10000\\n12|infinite|8|64000\\n'",
    # One of the two queued jobs is in a hidden partition.
    "squeue": "echo 1; case $* in *--all*) echo 2;; esac",
}


@pytest.fixture(autouse=True)
def _site(tmp_path, monkeypatch):
    for name, script in ANSWERS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("words", "cap", "room"),
    [
        ("", 50, 48),
        ("--default-resources slurm_partition=gpu", 20, 18),
        ("--slurm-qos fast", 7, 5),
        ("--default-resources qos=fast slurm_partition='debug'", 3, 1),
        ("--default-resources slurm_account=closed", 0, 1),
        ("--default-resources slurm_account=unknown", None, 100),
    ],
)
def test_the_cap_is_the_jobs_own_and_never_refuses_a_run(words, cap, room):
    site = Site.of_this_run(words.split())
    assert (site.cap, site.room_for_jobs(most=100)) == (cap, room)


@pytest.mark.parametrize(
    ("words", "minutes", "megabytes"),
    [
        ([], [60, 240, 300], [4000, 8000, 10000]),
        (["slurm_partition=12"], [60, 240, 540], [4000, 8000, 12000]),
    ],
)
def test_a_retry_asks_for_no_more_than_the_partition_grants(
    words, minutes, megabytes, monkeypatch
):
    monkeypatch.setattr("sys.argv", ["snakemake", *words])
    profile = yte.process_yaml(
        (WORKFLOW / "profiles/slurm-small/config.yaml").read_text()
    )
    for asked in profile["set-resources"].values():
        assert [eval(asked["runtime"], {"attempt": k}) for k in (1, 2, 3)] == minutes
        assert [eval(asked["mem_mb"], {"attempt": k}) for k in (1, 2, 3)] == megabytes
