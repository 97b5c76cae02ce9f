"""How far a run has come. Times are in seconds.

It forecasts no time left: jobs differ too much, and a figure's cost is unknown until it
is drawn.
"""

import re

# The first pattern that a rule's name matches gives its stage.
STAGES = {
    "generate|build_cohort|image|external_features|roster": "Preparing data",
    "train_|compile_|under_|verify|fit_|.*network|backbone": "Training",
    "pool|pack|archive": "Pooling",
    "fig|table": "Drawing",
    "provenance|all$|papers|.*report|.*page": "Reporting",
    "": "Evaluating",
}


class Progress:
    """The jobs of a run that have started and finished."""

    def __init__(self, total: int, now: float) -> None:
        self.total = total
        self.began = now
        self.done = 0
        self.stage = ""
        # Each running job's rule, the oldest first.
        self.running: dict[int, str] = {}

    def start(self, job: int, rule: str) -> None:
        """Note that a job has started."""
        self.running[job] = rule
        # The oldest job names the stage, so that brief ones beside it cause no flicker.
        oldest = next(iter(self.running.values()))
        self.stage = next(
            stage for pattern, stage in STAGES.items() if re.match(pattern, oldest)
        )

    def finish(self, job: int) -> None:
        """Note that a job has finished."""
        del self.running[job]
        self.done += 1
        if self.done == self.total:
            self.stage = "Done"

    def abandon(self, job: int) -> bool:
        """Forget a job that failed, and say whether it was running."""
        return self.running.pop(job, None) is not None

    def elapsed(self, now: float) -> str:
        """Give the time since the run began, in words."""
        spent = _duration(now - self.began)
        return f"took {spent}" if self.done == self.total else f"{spent} so far"


def _duration(seconds: float) -> str:
    """Write a length of time in the unit that suits it.

    >>> _duration(42.4), _duration(200), _duration(9000)
    ('42 s', '3 min', '2.5 h')
    """
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
