"""`snakemake --logger deferlab`: one progress bar, and only the messages that a user
must read.

Snakemake finds a logger by its package's name. Its own full log is still written.
"""

import logging
import os
import re
import sys
import textwrap
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from snakemake_logger_plugin_deferlab.progress import Progress

# Off a terminal, the bar is replaced by this many lines.
LINES = 10
BAR = "{desc:<15} {percentage:3.0f}% |{bar}| {n}/{total} jobs{postfix}"

# Snakemake's own word of a Ctrl-C, or a job's.
INTERRUPTED = re.compile(r"^Terminating processes|exit status 130\.|Signals\.SIGINT")
# A job that fails has given its own cause, to which these add nothing.
REDUNDANT = re.compile(
    r"CalledProcessError.*exit status 1\.|^Exiting because a job"
    r"|At least one job did not complete",
    re.DOTALL,
)


class LogHandler(LogHandlerBase):
    """Shows a progress bar, and passes on only errors and the workflow's own lines."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.progress = Progress(0, 0)
        self.bar = tqdm(disable=True)
        self.is_interrupted = False
        # tqdm reads this when it is imported, so it silences only the jobs' own bars.
        os.environ["TQDM_DISABLE"] = "1"

    def emit(self, record: Any) -> None:
        """Move the bar, or print the record if a user must read it."""
        if self.is_interrupted:
            return
        match getattr(record, "event", None):
            case LogEvent.RUN_INFO:
                self.progress = Progress(record.stats["total"], record.created)
            case LogEvent.JOB_INFO:
                self.progress.start(record.jobid, record.rule_name)
                self._draw(record.created)
            case LogEvent.JOB_FINISHED:
                self.progress.finish(record.job_id)
                self._draw(record.created)
                self._print_milestone(record.created)
                if self.progress.done == self.progress.total:
                    # So that the closing lines stand below the bar.
                    self.bar.close()
            case LogEvent.JOB_ERROR:
                # Snakemake repeats each failure at the end.
                if self.progress.abandon(record.jobid):
                    logs = f" Its log is {', '.join(record.log)}" if record.log else ""
                    self._print(f"A job of the rule {record.rule_name} failed.{logs}")
            case _:
                self._print_message(record)

    def close(self) -> None:
        """Finish the bar."""
        self.bar.close()
        super().close()

    def _draw(self, now: float) -> None:
        progress = self.progress
        # Not before the first job, since a run may first download files with a bar of
        # its own.
        if self.bar.disable and sys.stderr.isatty():
            self.bar = tqdm(total=progress.total, bar_format=BAR, dynamic_ncols=True)
        if not self.bar.disable:
            self.bar.n = progress.done
            self.bar.set_description_str(progress.stage, refresh=False)
            self.bar.set_postfix_str(progress.elapsed(now))

    def _print_milestone(self, now: float) -> None:
        done = self.progress.done
        total = self.progress.total
        if self.bar.disable and done * LINES // total > (done - 1) * LINES // total:
            self._print(
                f"{self.progress.stage}: {done}/{total} jobs, "
                f"{self.progress.elapsed(now)}"
            )

    def _print_message(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if (finding := getattr(record, "finding", None)) is not None:
            self.bar.close()
            paragraphs = map(textwrap.fill, finding.strip().split("\n\n"))
            self._print("\n" + "\n\n".join(filter(None, [*paragraphs, text])))
        elif INTERRUPTED.search(text):
            self.is_interrupted = True
            self.bar.close()
            self._print(
                "Stopped. To resume, give the same command again: finished work is "
                "kept."
            )
        elif record.levelno >= logging.WARNING:
            if not REDUNDANT.search(text):
                self._print(text)
        elif text.startswith("Nothing to be done"):
            self._print(f"{text} No member was trained, and all were reused.")
        elif hasattr(record, "is_for_the_user") or text.startswith("Will exit after"):
            self._print(text)

    def _print(self, text: str) -> None:
        tqdm.write(text, file=sys.stderr)
