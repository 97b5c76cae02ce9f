"""What a SLURM site would refuse or never grant, asked before anything is submitted.

If SLURM's answer cannot be read, the run goes ahead.
"""

import getpass
import math
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from deferlab.errors import InputError


class Request(NamedTuple):
    """A job's request, or the most that a kind of node grants."""

    minutes: float
    cpus: float
    megabytes: float

    def __str__(self) -> str:
        time = "any time" if math.isinf(self.minutes) else f"{self.minutes / 60:g} hours"
        return f"{time}, {self.cpus:g} CPUs and {self.megabytes / 1000:g} GB"


def check_request(job: str, request: Request, partition: str | None) -> None:
    """By default SLURM accepts a job that exceeds its partition's time, and never starts it."""
    granted = _granted(partition)
    if granted and not any(_fits(request, most) for most in granted):
        most = max(granted)
        raise InputError(
            f"{job} asks for {request}, and the partition {granted[most]} grants at most {most}. "
            "Use Snakemake with --profile profiles/slurm-small, or name another partition"
        )


def room_for_jobs() -> tuple[int, int] | None:
    """The cap on this user's submitted jobs, and how many more it allows now."""
    user = getpass.getuser()
    with suppress(ValueError):
        listed = _ask("sacctmgr", "-nP", "show", "qos", "format=name,MaxSubmitPU")
        by_qos = {qos[0]: qos[-1] for qos in listed}
        columns = "format=MaxSubmit,DefaultQOS"
        caps = [
            int(cap)
            for own, qos in _ask("sacctmgr", "-nP", "show", "assoc", f"user={user}", columns)
            for cap in (own, by_qos.get(qos or "normal"))
            if cap
        ]
        return min(caps), min(caps) - len(_ask("squeue", "-h", "-r", "-u", user, "-o", "%i"))
    return None


def check_earlier_jobs() -> None:
    """Jobs outlive a Snakemake that was killed, and would write the same files as their twins."""
    queued = _ask("squeue", "-h", "-u", getpass.getuser(), "-o", "%i|%k|%Z")
    here = str(Path.cwd())
    if ids := [job[0] for job in queued if job[2:] == [here] and job[1].startswith("rule_")]:
        raise InputError(
            "jobs of an earlier run in this folder are still queued or running: wait for them, or "
            f"end them with `scancel {' '.join(ids)}`. Their finished members are kept"
        )


def check_config_arguments(arguments: Iterable[str]) -> None:
    """Snakemake passes these to each job through a shell, and does not quote them all safely."""
    for argument in arguments:
        if re.search(r"[$`\\]", argument) or {"'", '"'} <= set(argument):
            raise InputError(
                f"--config {argument.partition('=')[0]} has quotes or other characters that do not "
                "survive the way to a job: put it in a file, and give that as --configfile"
            )


def minutes(time: str) -> float:
    """A time in one of SLURM's notations.

    >>> [minutes(time) for time in ("90", "30:30", "2:00:00", "1-12", "1-00:30:00", "infinite")]
    [90.0, 30.5, 120.0, 2160.0, 1470.0, inf]
    """
    if time.lower() in ("infinite", "unlimited"):
        return math.inf
    days, _, clock = time.rpartition("-")
    parts = [float(part) for part in clock.split(":")]
    units = (60, 1, 1 / 60) if days or len(parts) == 3 else (1, 1 / 60)
    return 1440 * int(days or 0) + sum(n * unit for n, unit in zip(parts, units, strict=False))


def _granted(partition: str | None) -> dict[Request, str]:
    """The limits of each kind of node in these partitions, or in the default, which has a star."""
    nodes = _ask("sinfo", "-h", "--exact", "-o", "%P|%l|%c|%m")
    try:
        return {
            Request(minutes(time), int(cpus), int(memory)): name.rstrip("*")
            for name, time, cpus, memory in nodes
            if (name.rstrip("*") in partition.split(",") if partition else name.endswith("*"))
        }
    except ValueError:
        return {}


def _fits(request: Request, most: Request) -> bool:
    return all(asked <= limit for asked, limit in zip(request, most, strict=True))


def _ask(*command: str) -> list[list[str]]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return [line.split("|") for line in done.stdout.splitlines()]


if __name__ == "__main__":
    # For profiles/slurm/array.sh, which gives a task's time, CPUs and memory as sbatch takes them.
    time, cpus, memory = sys.argv[1:]
    unit = {"K": 1 / 1024, "G": 1024, "T": 1024**2}.get(memory.upper().rstrip("B")[-1], 1)
    request = Request(minutes(time), int(cpus), unit * float(memory.upper().rstrip("KMGTB")))
    try:
        check_request("each task", request, os.environ.get("SBATCH_PARTITION"))
    except InputError as error:
        sys.exit(f"Error: {error}, or set SBATCH_TIMELIMIT, DEFERLAB_CPUS and SBATCH_MEM_PER_NODE")
