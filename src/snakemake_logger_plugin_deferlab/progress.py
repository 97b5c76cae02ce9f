"""How far a run has come, and how long the rest should take. Times are in seconds."""

import re
from collections import Counter
from collections.abc import Mapping
from statistics import median

# The first pattern that a rule's name matches gives its stage.
STAGES = {
    "generate|build_cohort|images": "Preparing data",
    "train_|under_|verify|fit_|.*network|backbone": "Training",
    "pool|pack|archive": "Pooling",
    "fig|table": "Drawing",
    "provenance|all$|.*report|.*page": "Reporting",
    "": "Evaluating",
}
# No time is forecast before each rule with this share of the jobs has been timed.
LARGE_SHARE = 0.1


class Progress:
    def __init__(self, jobs: Mapping[str, int], now: float) -> None:
        """`jobs` counts the jobs of each rule."""
        self.jobs, self.began = Counter(jobs), now
        self.finished: Counter[str] = Counter()
        self.seconds = dict.fromkeys(jobs, 0.0)
        # Each running job's rule and start, the oldest first.
        self.running: dict[int, tuple[str, float]] = {}
        self.stage = ""

    @property
    def total(self) -> int:
        return self.jobs.total()

    @property
    def done(self) -> int:
        return self.finished.total()

    def start(self, job: int, rule: str, now: float) -> None:
        self.running[job] = rule, now
        # The oldest job names the stage, so that brief ones beside it cause no flicker.
        oldest, _ = next(iter(self.running.values()))
        self.stage = next(stage for pattern, stage in STAGES.items() if re.match(pattern, oldest))

    def finish(self, job: int, now: float) -> None:
        rule, started = self.running.pop(job)
        self.finished[rule] += 1
        self.seconds[rule] += now - started
        if self.done == self.total:
            self.stage = "Done"

    def abandon(self, job: int) -> bool:
        """Whether the job was running."""
        return self.running.pop(job, None) is not None

    def seconds_left(self, now: float) -> float | None:
        """Each job to come is taken to last as long as its rule's have, with as many at once."""
        waiting = self.jobs - self.finished
        large = (rule for rule, n in waiting.items() if n > max(1, LARGE_SHARE * self.total))
        if not self.finished or not all(self.finished[rule] for rule in large):
            return None
        means = {rule: self.seconds[rule] / count for rule, count in self.finished.items()}
        usual = median(means.values())
        work = sum(count * means.get(rule, usual) for rule, count in waiting.items())
        in_flight = [(means.get(rule, usual), now - since) for rule, since in self.running.values()]
        work -= sum(map(min, in_flight))
        spent = sum(self.seconds.values()) + sum(so_far for _, so_far in in_flight)
        return work * (now - self.began) / spent

    def outlook(self, now: float) -> str:
        if self.done == self.total:
            return f"took {_duration(now - self.began)}"
        left = self.seconds_left(now)
        return "" if left is None else f"about {_duration(left)} left"


def _duration(seconds: float) -> str:
    """
    >>> _duration(42.4), _duration(200), _duration(9000)
    ('42 s', '3 min', '2.5 h')
    """
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
