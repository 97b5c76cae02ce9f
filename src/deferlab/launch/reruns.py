"""What a force discards, and how many members a run trained and reused."""

from collections.abc import Collection
from pathlib import Path

from deferlab.ensemble import checkpoints
from deferlab.ensemble.checkpoints import Member
from deferlab.rows import short_digest
from deferlab.storage import write_text


def force(members: Collection[Member], results: Path) -> str:
    """Discard these members' checkpoints, and say so.

    If the last force was of the same members and is unfinished, it is resumed instead.
    """
    record = results / "checkpoints/last_force.txt"
    known_as = short_digest(repr(sorted(members)).encode())
    unfinished = set(checkpoints.discarded(results)) & set(members)
    if unfinished and record.exists() and record.read_bytes() == known_as.encode():
        return (
            f"Resuming the forced run, which has {_count(len(unfinished))} left to "
            "train."
        )
    record.unlink(missing_ok=True)
    for member in members:
        checkpoints.discard(member.checkpoint(results))
    # Last, so that a force that was cut short here starts again.
    write_text(known_as, record)
    return f"The force discards {_count(len(members))}."


def tally(members: Collection[Member], results: Path, *, since: float) -> str:
    """Say how many of these members were trained from that time on, and how many were
    reused.
    """
    n_trained = 0
    n_reused = 0
    for member in members:
        checkpoint = member.checkpoint(results)
        if checkpoints.was_trained_since(checkpoint, since):
            n_trained += 1
        elif (
            member.output(results).exists()
            and not checkpoints.mark_of(checkpoint).exists()
        ):
            n_reused += 1
    return f"Trained {_count(n_trained)}, and reused {n_reused:,}."


def _count(n_members: int) -> str:
    return "1 member" if n_members == 1 else f"{n_members:,} members"
