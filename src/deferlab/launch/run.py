"""`deferlab run`: Snakemake on the bundled workflow."""

import argparse
import gc
import os
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from deferlab.errors import InputError
from deferlab.files.config_files import check_config_file, check_config_value
from deferlab.locations import WORKFLOW


def run(arguments: Sequence[str]) -> None:
    given, others = _parse(arguments)
    _check_config(given)
    # Jobs call `python`, which must be this installation's even if it is not activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ.setdefault("DEFERLAB_FAST_START", "1")
    # A packaged profile can be named as it would be in a clone.
    words = [
        str(WORKFLOW / word) if word.startswith("profiles/") and not Path(word).exists() else word
        for word in arguments
    ]
    snakefile = f"--snakefile={WORKFLOW / 'Snakefile'}"
    # Whoever gives one of Snakemake's other options gets Snakemake's own output.
    progress = [] if any(word.startswith("-") for word in others) else ["--logger=deferlab"]
    sys.argv = ["snakemake", snakefile, *progress, *words]
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    finally:
        gc.freeze()


def _parse(arguments: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """The options that set the config and the cores, and all other words."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?")
    return parser.parse_known_args(arguments)


def _check_config(given: argparse.Namespace) -> None:
    """Snakemake reads the config before the workflow can, and shows a traceback for a bad one."""
    for path in given.configfile:
        check_config_file(path)
    for setting in given.config:
        if "=" not in setting:
            raise InputError(
                f"--config takes key=value, not {setting!r}: put targets before --config, and "
                "put a value with spaces in quotes"
            )
        check_config_value(*setting.split("=", 1))
