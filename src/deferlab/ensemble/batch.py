"""Training many members in one job, so that an interruption costs only those in flight.

Snakemake deletes a job's outputs when the job starts or fails, so a finished member is written as a
checkpoint, and the output is a hard link to it. A checkpoint is used only if it is whole and its
fingerprint matches.
"""

import hashlib
import json
import logging
import time
import traceback
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, cpu_count, delayed, parallel_config

from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe
from deferlab.errors import one_line
from deferlab.logs import collected
from deferlab.provenance import NUMERICAL, commit, versions
from deferlab.storage import PathLike, read_arrow, write_link, write_parquet

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    recipe: Recipe
    split: int
    # The recipe's `code_digest()`, if the caller has it already.
    code: str | None = None

    @property
    def name(self) -> str:
        return f"{self.recipe.model}/{self.split:02}"


class Failure(NamedTuple):
    cause: str
    traceback: str


class MembersFailedError(RuntimeError):
    """Raised once every other member of the batch is safe in its checkpoint."""


def tasks_of(
    recipes: Iterable[tuple[Mapping[str, Any], str]], members: Iterable[tuple[str, int]]
) -> list[Task]:
    """From each recipe's fields and code digest, and each member's model and split."""
    known = {fields["model"]: (Recipe(**fields), code) for fields, code in recipes}
    return [Task(known[model][0], split, known[model][1]) for model, split in members]


def train_batch(
    dataset: Dataset,
    tasks: Sequence[Task],
    outputs: Sequence[PathLike],
    checkpoints: PathLike,
    threads: int = 1,
) -> None:
    """Write each task's member to its output, training on at most `threads` processes."""
    data_digest, this_commit = dataset.digest(), commit()
    paths = [Path(checkpoints, f"{task.name}.parquet") for task in tasks]
    recipes = {task.recipe.model: task.recipe for task in tasks if not task.code}
    code_digests = {model: recipe.code_digest() for model, recipe in recipes.items()}
    pending = []
    for task, path in sorted(zip(tasks, paths, strict=True), key=lambda pair: pair[0].split):
        fingerprint = _fingerprint(task, data_digest, task.code or code_digests[task.recipe.model])
        if not _is_current(path, fingerprint):
            stamp = {"fingerprint": fingerprint, "commit": this_commit}
            pending.append(delayed(_train)(dataset, task, path, stamp))
    logger.info("%d members to train, %d from checkpoints", len(pending), len(tasks) - len(pending))

    causes = {}
    with parallel_config("loky", inner_max_num_threads=1):
        workers = max(1, min(threads, len(pending), cpu_count()))
        run = Parallel(workers, batch_size=1, return_as="generator_unordered", max_nbytes=None)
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

    for path, output in zip(paths, outputs, strict=True):
        write_link(path, output)


def _train(
    dataset: Dataset, task: Task, path: Path, stamp: dict[str, str | None]
) -> tuple[str, list[tuple[int, str]], Failure | None]:
    """The task's name, its log messages, and its failure if it had one."""
    # Imported here, since a job that only hands out work or finds it done needs no learner.
    from deferlab.ensemble.members import train_member

    started = time.process_time()
    with collected() as messages:
        try:
            member = train_member(dataset, task.recipe, task.split)
        except Exception as error:
            return task.name, messages, Failure(one_line(error), traceback.format_exc())
    seconds, made_with = time.process_time() - started, versions(*NUMERICAL)
    which = {"model": task.recipe.model, "split": task.split}
    metadata = stamp | {"cpu_seconds": seconds, **which, "versions": made_with}
    # A full disk stops the whole batch: no other member could be kept either.
    write_parquet(member, path, metadata)
    return task.name, messages, None


def _fingerprint(task: Task, data_digest: str, code_digest: str) -> str:
    parts = [data_digest, asdict(task.recipe), code_digest, task.split, versions(*NUMERICAL)]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _is_current(path: Path, fingerprint: str) -> bool:
    if not path.exists():
        return False
    try:
        return read_arrow(path)[1]["fingerprint"] == fingerprint
    except Exception as error:
        # Damage can surface as any of a Parquet reader's errors.
        logger.warning("%s is damaged and will be trained again: %r", path, error)
        return False
