"""The frame of every job that draws a figure, a table or a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from deferlab.logs import logged
from deferlab.report.look import Look


@contextmanager
def drawing_job(job: Any) -> Iterator[None]:
    """Keep the job's log, and draw in the run's look.

    `job` is the script's `snakemake`. A rule without the params `look` and `settings`
    fails here, so it cannot draw in another look unnoticed.
    """
    with (
        logged(job.log[0]),
        Look(**job.params.look, settings=job.params.settings).applied(),
    ):
        yield
