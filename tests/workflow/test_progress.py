"""What `make` and `deferlab run` print."""

import logging
import os
import pty
import re
import shlex
import subprocess
import termios
from contextlib import suppress

import pytest

from deferlab.locations import WORKFLOW
from snakemake_logger_plugin_deferlab import LogHandler
from snakemake_logger_plugin_deferlab.progress import Progress

SMALL = "models=[logistic] cohorts=[] fan_out=dataset threads=1"


def test_the_oldest_job_names_the_stage_and_no_time_left_is_guessed():
    progress = Progress(20, now=0)
    progress.start(0, "generate")
    progress.start(1, "train_dataset")
    progress.finish(0)
    progress.start(2, "generate")
    assert (progress.stage, progress.elapsed(now=20)) == ("Training", "20 s so far")


def test_the_finding_comes_before_the_reports_path(capsys, monkeypatch):
    # The handler sets this, and later tests must not inherit it.
    monkeypatch.setenv("TQDM_DISABLE", "")
    record = {
        "msg": "The report is here",
        "levelno": logging.INFO,
        "finding": "It works.\n",
    }
    LogHandler(None, None).handle(logging.makeLogRecord(record))
    assert capsys.readouterr().err == "\nIt works.\n\nThe report is here\n"


def test_a_whole_run_is_brief_and_ends_with_its_report(finished):
    lines = (finished.path / "output.txt").read_text().splitlines()
    assert len(lines) <= 60
    assert sum(bool(re.match(r"[\w ]+: \d+/\d+ jobs", line)) for line in lines) == 10
    assert lines[-1] == f"The report is {finished.results / 'report.html'}"


def test_a_terminal_gets_one_bar(folder):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    process = folder.start(*folder.smoke("data", SMALL), output=terminal)
    os.close(terminal)
    shown = b""
    # Linux ends a terminal's output with an error.
    with suppress(OSError):
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    assert process.wait() == 0
    (bar,) = (line for line in shown.decode().split("\r\n") if "|" in line)
    assert "Preparing data" in bar
    assert re.match(r"Done +100% \|\S+\| 2/2 jobs, took \d+", bar.split("\r")[-1])


def test_a_failure_shows_its_cause_and_its_log_once(folder):
    (folder.path / "mine.py").write_text(
        "from sklearn.dummy import DummyClassifier\n"
        "class Learner(DummyClassifier):\n"
        "    def fit(self, X, y):\n"
        "        raise ValueError('no convergence')\n"
    )
    config = f"{SMALL} models=[mine] learners={{'mine':'mine:Learner'}}"
    output = folder.run("pooled", config, succeeds=False)
    log = "results/smoke/logs/train/n300_p0.15_d1.0.log"
    assert output.count("ValueError: no convergence") == 1
    assert output.count(f"train_dataset failed. Its log is {log}") == 1
    assert "CalledProcessError" not in output
    assert "Traceback" in (folder.path / log).read_text()


def test_another_option_gives_snakemakes_own_output(folder):
    assert "localrule generate:" in folder.run("data --printshellcmds", SMALL)


def make(*arguments):
    command = ["make", "--no-print-directory", "--old-file=.venv/installed", *arguments]
    # Under `make test`, the outer make's ARGS would be handed down.
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.check_output(command, cwd=WORKFLOW, env=environment, text=True)


@pytest.mark.parametrize(
    ("target", "arguments", "expected"),
    [
        ("all", "fig3 -c1 --config splits=2", "fig3 -c1 --config splits=2"),
        ("all", "-n", "-n"),
        ("paper", "", "--config preset=paper predictions=archive"),
        (
            "paper",
            "--config resamples=9",
            "--config preset=paper predictions=archive resamples=9",
        ),
    ],
)
def test_what_make_runs(target, arguments, expected):
    command = shlex.split(make("--just-print", target, f"ARGS={arguments}"))
    assert command == [".venv/bin/deferlab", "run", *expected.split()]


def test_make_help_lists_every_target():
    targets = re.search(r"^\.PHONY: (.*)", (WORKFLOW / "Makefile").read_text(), re.M)[
        1
    ].split()
    assert re.findall(r"^make ([\w-]+) +\w", make("help"), re.M) == targets
