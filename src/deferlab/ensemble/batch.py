"""Training many members in one job, so that an interruption costs only those in
flight.
"""

import hashlib
import json
import logging
import time
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, cpu_count, delayed, parallel_config

from deferlab.data.dataset import Dataset
from deferlab.ensemble.checkpoints import Member, borrow, is_current, mark_of, now_in
from deferlab.ensemble.recipe import Recipe
from deferlab.errors import one_line
from deferlab.logs import collected
from deferlab.provenance import NUMERICAL, commit, versions
from deferlab.storage import PathLike, write_link, write_parquet

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    """One member to train: its recipe, that recipe's `code_digest()`, and its split."""

    recipe: Recipe
    code: str
    split: int

    @property
    def name(self) -> str:
        """The member's model and split, for a log."""
        return f"{self.recipe.model}/{self.split:02}"


class Failure(NamedTuple):
    """Why a member could not be trained."""

    cause: str
    traceback: str


class _Attempt(NamedTuple):
    """What a worker hands back: the task's name, its log, and any failure."""

    name: str
    messages: list[tuple[int, str]]
    failure: Failure | None


class MembersFailedError(RuntimeError):
    """Raised once every other member of the batch is safe in its checkpoint."""


def train_batch(
    dataset: Dataset,
    recipes: Iterable[tuple[Recipe, str]],
    outputs: Sequence[PathLike],
    *,
    earlier: Sequence[PathLike] = (),
    threads: int = 1,
) -> None:
    """Write members of one data set, and train only those that no checkpoint holds.

    Parameters
    ----------
    dataset : Dataset
    recipes : pairs of a Recipe and its `code_digest()`
    outputs : paths
        Each is `members/<data set>/<model>/<split>.parquet` in one folder of results.
    earlier : paths, default=()
        Other folders of results, whose checkpoints may be copied.
    threads : int, default=1
        The most processes to train on.
    """
    results = Path(outputs[0]).parents[3]
    by_model = {recipe.model: (recipe, code) for recipe, code in recipes}
    members = sorted(map(Member.at, outputs), key=lambda member: member.split)
    data_digest = dataset.digest()
    this_commit = commit()
    pending = []
    for member in members:
        task = Task(*by_model[member.model], member.split)
        fingerprint = _fingerprint(task, data_digest)
        path = member.checkpoint(results)
        lenders = (member.checkpoint(folder) for folder in earlier)
        if not (is_current(path, fingerprint) or borrow(path, fingerprint, lenders)):
            identity = {"fingerprint": fingerprint, "commit": this_commit}
            pending.append(delayed(_train)(dataset, task, path, identity))
    n_reused = len(members) - len(pending)
    logger.info("%d members to train, %d from checkpoints", len(pending), n_reused)

    causes = {}
    with parallel_config("loky", inner_max_num_threads=1):
        workers = max(1, min(threads, len(pending), cpu_count()))
        run = Parallel(
            workers, batch_size=1, return_as="generator_unordered", max_nbytes=None
        )
        for name, messages, failure in run(pending):
            for level, message in messages:
                logger.log(level, "%s: %s", name, message)
            if failure:
                logger.error("%s failed\n%s", name, failure.traceback)
                causes[name] = failure.cause
            else:
                logger.info("trained %s", name)
    if causes:
        first = min(causes)
        others = f", and {len(causes) - 1} more failed" if len(causes) > 1 else ""
        cause = f"member {first} failed with {causes[first]}{others}"
        raise MembersFailedError(f"{cause}; the other members are kept")

    for member in members:
        checkpoint = member.checkpoint(results)
        mark_of(checkpoint).unlink(missing_ok=True)
        write_link(checkpoint, member.output(results))


def _train(
    dataset: Dataset, task: Task, path: Path, identity: dict[str, Any]
) -> _Attempt:
    """Train one member, and write its checkpoint."""
    # Imported here, since a job that only hands out work or finds it done needs no
    # learner.
    from deferlab.ensemble.members import train_member

    started = time.process_time()
    with collected() as messages:
        try:
            member = train_member(dataset, task.recipe, task.split)
        except Exception as error:
            return _Attempt(
                task.name, messages, Failure(one_line(error), traceback.format_exc())
            )
    metadata = identity | {
        "cpu_seconds": time.process_time() - started,
        "model": task.recipe.model,
        "split": task.split,
        "versions": versions(*NUMERICAL),
        "trained_at": now_in(path.parent),
    }
    # A full disk stops the whole batch: no other member could be kept either.
    write_parquet(member, path, metadata)
    mark_of(path).unlink(missing_ok=True)
    return _Attempt(task.name, messages, failure=None)


def _fingerprint(task: Task, data_digest: str) -> str:
    parts = [
        data_digest,
        asdict(task.recipe),
        task.code,
        task.split,
        versions(*NUMERICAL),
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
