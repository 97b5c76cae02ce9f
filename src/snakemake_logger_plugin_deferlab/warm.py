"""Imported by the process that jobs are forked from, to load what they would each load."""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from snakemake_logger_plugin_deferlab.patches import WANTED

# Those that Snakemake sets for a job.
_THREADS = ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")
_DRAWING = (
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "fontTools.subset",
)


def warm_up(modules: list[str], recipes: list[dict[str, Any]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _THREADS})
    gc.disable()
    # Whatever fails here fails again in its job, which has a log.
    for module in ("snakemake.iocontainers", "snakemake.logging", *modules):
        with suppress(Exception):
            import_module(module)
    for module in _DRAWING if "matplotlib" in sys.modules else ():
        import_module(module)
    for fields in recipes:
        with suppress(Exception):
            import_module("deferlab.ensemble.rehearsal").rehearse(fields)
    gc.collect()
    gc.freeze()
    gc.enable()


if wanted := os.environ.pop(WANTED, None):
    warm_up(**json.loads(wanted))
