"""`deferlab run` in a fork of a process that has imported Snakemake, to spare each test that."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        *("snakemake.cli", "snakemake.api", "snakemake.report", "SurvSet.data"),
        *("deferlab.cli", "deferlab.launch.preflight", "deferlab.commands.evaluate.assessment"),
    ]
)


def run_forked(command, folder, variables):
    """The exit status, and all that was printed."""
    with tempfile.NamedTemporaryFile() as output:
        process = CONTEXT.Process(target=_main, args=(command, folder, variables, output.name))
        process.start()
        process.join(1500)
        return process.exitcode, Path(output.name).read_text()


def _main(command, folder, variables, output):
    from deferlab import cli

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    file = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(file, 1)
    os.dup2(file, 2)
    sys.argv = command
    cli.main()
