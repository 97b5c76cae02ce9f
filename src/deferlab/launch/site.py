"""What a SLURM site would refuse or never grant, asked before anything is submitted.

If SLURM's answer cannot be read, the run goes ahead.
"""

import getpass
import math
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from deferlab.errors import InputError


class Resources(NamedTuple):
    """A job's request, or the most that a kind of node grants."""

    minutes: float
    cpus: float
    megabytes: float

    def __str__(self) -> str:
        time = (
            "any time" if math.isinf(self.minutes) else f"{self.minutes / 60:g} hours"
        )
        return f"{time}, {self.cpus:g} CPUs and {self.megabytes / 1000:g} GB"

    def fits(self, most: "Resources") -> bool:
        """Say whether a node that grants `most` can run it."""
        return all(asked <= limit for asked, limit in zip(self, most, strict=True))


@dataclass(frozen=True, kw_only=True)
class Site:
    """Where a run's jobs go. Whatever is None is the user's or the site's default."""

    account: str | None = None
    partition: str | None = None
    qos: str | None = None

    @classmethod
    def of_this_run(cls, words: Sequence[str] | None = None, **defaults: str) -> Self:
        """Find the account, the partition and the QOS on the command line.

        A profile is read before Snakemake has parsed that line.
        """
        line = "\n".join(sys.argv if words is None else words)
        flags = {
            "account": "slurm_account=",
            "partition": "slurm_partition=",
            "qos": r"(?:\bqos=|--slurm-qos\n)",
        }
        found = {}
        for name, flag in flags.items():
            given = re.search(rf"{flag}['\"]?([^'\"\s]+)", line)
            found[name] = given[1] if given else defaults.get(name)
        return cls(**found)

    def check_request(self, job: str, request: Resources) -> None:
        """Refuse a job that exceeds its partition, which SLURM would accept and never
        start.
        """
        if self._granted and not any(map(request.fits, self._granted)):
            most = max(self._granted)
            raise InputError(
                f"{job} asks for {request}, and the partition {self._granted[most]} "
                f"grants at most {most}. Use Snakemake with --profile "
                "profiles/slurm-small, or name another partition"
            )

    def growing(self, *, minutes: int, cpus: int, megabytes: int) -> dict[str, object]:
        """Give resources that grow with each retry, up to what the partition grants."""
        first = Resources(minutes, cpus, megabytes)
        most = max(
            filter(first.fits, self._granted),
            default=Resources(math.inf, cpus, math.inf),
        )
        return {
            "cpus_per_task": cpus,
            "runtime": _capped(f"{minutes} * attempt**2", most.minutes),
            "mem_mb": _capped(f"{megabytes} * attempt", most.megabytes),
        }

    def room_for_jobs(self, *, most: int) -> int:
        """Give how many jobs to submit at once.

        It is never 0: only SLURM may refuse a run.
        """
        if self.cap is None:
            return most
        queued = _ask(
            "squeue", "--all", "-h", "-r", "-u", getpass.getuser(), "-o", "%i"
        )
        return max(1, min(most, self.cap - len(queued)))

    @cached_property
    def cap(self) -> int | None:
        """The cap on submitted jobs: the partition's QOS's, the job's, or its
        association's.
        """
        association = self._association()
        allowed = association.get("QOS", "")
        only_one = "" if "," in allowed else allowed
        job_qos = self.qos or association.get("DefaultQOS") or only_one or "normal"
        of_qos = {
            row["Name"]: row["MaxSubmitPU"]
            for row in _accounting("qos", "Name,MaxSubmitPU")
        }
        caps = [
            of_qos.get(self._partition().get("QoS", ""), ""),
            of_qos.get(job_qos, ""),
            association.get("MaxSubmit", ""),
        ]
        return next((int(cap) for cap in caps if cap.isdigit()), None)

    def _association(self) -> dict[str, str]:
        """Give the job's own: that of its account, and of its partition if there is
        one.
        """
        user = f"user={getpass.getuser()}"
        own = _accounting("user", "DefaultAccount", getpass.getuser())
        account = self.account or (own[0]["DefaultAccount"] if own else "")
        rows = _accounting("assoc", "Account,Partition,MaxSubmit,DefaultQOS,QOS", user)
        of_account = {
            row["Partition"]: row for row in rows if row["Account"] == account.lower()
        }
        return of_account.get(
            self._partition().get("PartitionName", "")
        ) or of_account.get("", {})

    @property
    def _named_partitions(self) -> list[str]:
        return self.partition.split(",") if self.partition else []

    def _partition(self) -> dict[str, str]:
        for line in _ask("scontrol", "--all", "--oneliner", "show", "partition"):
            fields = dict(re.findall(r"(\S+?)=(\S*)", "|".join(line)))
            if self.partition is None and fields.get("Default") == "YES":
                return fields
            if fields.get("PartitionName") in self._named_partitions:
                return fields
        return {}

    @cached_property
    def _granted(self) -> dict[Resources, str]:
        """What each kind of node in the partitions grants.

        The default one has a star.
        """
        granted = {}
        try:
            for name, time, cpus, memory in _ask(
                "sinfo", "--all", "-h", "--exact", "-o", "%P|%l|%c|%m"
            ):
                is_named = name.rstrip("*") in self._named_partitions
                if is_named or (not self.partition and name.endswith("*")):
                    granted[Resources(minutes(time), int(cpus), int(memory))] = (
                        name.rstrip("*")
                    )
        except ValueError:
            return {}
        return granted


def show_hidden_partitions() -> None:
    """Have every later `squeue` list their jobs, for which the plug-in would else wait
    for ever.
    """
    os.environ["SQUEUE_ALL"] = "1"


def check_earlier_jobs() -> None:
    """Refuse to start while jobs of an earlier run in this folder are alive.

    They outlive a Snakemake that was killed, and would write the same files.
    """
    queued = _ask("squeue", "--all", "-h", "-u", getpass.getuser(), "-o", "%i|%k|%Z")
    ours = [job for job in queued if len(job) == 3 and job[1].startswith("rule_")]
    if ids := [
        job_id for job_id, _, folder in ours if Path(folder).resolve() == Path.cwd()
    ]:
        raise InputError(
            "jobs of an earlier run in this folder are still queued or running: wait "
            f"for them, or end them with `scancel {' '.join(ids)}`. Their finished "
            "members are kept"
        )


def check_config_arguments(arguments: Iterable[str]) -> None:
    """Refuse a `--config` value that would not survive the shell on its way to a
    job.
    """
    for argument in arguments:
        if re.search(r"[$`\\]", argument) or {"'", '"'} <= set(argument):
            raise InputError(
                f"--config {argument.partition('=')[0]} has quotes or other characters "
                "that do not survive the way to a job: put it in a file, and give that "
                "as --configfile"
            )


def minutes(time: str) -> float:
    """Read a time in one of SLURM's notations.

    >>> times = ["90", "30:30", "2:00:00", "1-12", "1-00:30:00", "infinite"]
    >>> [minutes(time) for time in times]
    [90.0, 30.5, 120.0, 2160.0, 1470.0, inf]
    """
    if time.lower() in ("infinite", "unlimited"):
        return math.inf
    days, _, clock = time.rpartition("-")
    parts = [float(part) for part in clock.split(":")]
    units = (60, 1, 1 / 60) if days or len(parts) == 3 else (1, 1 / 60)
    return 1440 * int(days or 0) + sum(
        n * unit for n, unit in zip(parts, units, strict=False)
    )


def _capped(expression: str, most: float) -> str:
    return expression if math.isinf(most) else f"min({expression}, {int(most)})"


def _accounting(entity: str, columns: str, *conditions: str) -> list[dict[str, str]]:
    rows = _ask("sacctmgr", "-nP", "show", entity, *conditions, f"format={columns}")
    names = columns.split(",")
    return [
        dict(zip(names, row, strict=True)) for row in rows if len(row) == len(names)
    ]


def _ask(*command: str) -> list[list[str]]:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return [line.split("|") for line in done.stdout.splitlines()]


if __name__ == "__main__":
    # For profiles/slurm/array.sh, which gives a task's time, CPUs and memory as sbatch
    # takes them.
    time, cpus, memory = sys.argv[1:]
    unit = {"K": 1 / 1024, "G": 1024, "T": 1024**2}.get(
        memory.upper().rstrip("B")[-1], 1
    )
    request = Resources(
        minutes(time), int(cpus), unit * float(memory.upper().rstrip("KMGTB"))
    )
    try:
        Site(partition=os.environ.get("SBATCH_PARTITION")).check_request(
            "each task", request
        )
    except InputError as error:
        sys.exit(
            f"Error: {error}, or set SBATCH_TIMELIMIT, DEFERLAB_CPUS and "
            "SBATCH_MEM_PER_NODE"
        )
