"""`deferlab run`: Snakemake on the bundled workflow."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from deferlab.config import WORKFLOW
from deferlab.errors import InputError
from deferlab.files.config_files import check_config_file, check_config_value


def run(arguments: Sequence[str]) -> NoReturn:
    _check_config(arguments)
    # Jobs call `python`, which must be this installation's even if it is not activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # A packaged profile can be named as it would be in a clone.
    words = [
        str(WORKFLOW / word) if word.startswith("profiles/") and not Path(word).exists() else word
        for word in arguments
    ]
    snakefile = f"--snakefile={WORKFLOW / 'Snakefile'}"
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", snakefile, *words])


def _check_config(arguments: Sequence[str]) -> None:
    """Snakemake reads the config before the workflow can, and shows a traceback for a bad one."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
    parser.add_argument("--config", "-C", nargs="*", default=[])
    given = parser.parse_known_args(arguments)[0]
    for path in given.configfile:
        check_config_file(path)
    for setting in given.config:
        if "=" not in setting:
            raise InputError(
                f"--config takes key=value, not {setting!r}: put targets before --config, and "
                "put a value with spaces in quotes"
            )
        check_config_value(*setting.split("=", 1))
