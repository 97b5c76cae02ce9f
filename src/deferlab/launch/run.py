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

_FORCES = ("-f", "--force", "-F", "--forceall", "-R", "--forcerun")
HELP = """\
Usage: deferlab run [TARGET...] [OPTION...] [--config KEY=VALUE...]

Run the study, and write its results under results/ in the current folder.
Put targets before --config, which takes every word after it.

Presets, as in --config preset=paper
  quick          The whole study in minutes, with fixed model settings (the default)
  paper          The full protocol of Endrizzi et al., about four CPU-hours
  as_published   Like paper, but follows the authors' code where it departs from
                 their article
  smoke          A tiny run that tests your installation
  With preset=paper, add predictions=archive to read the predictions that ship with
  deferlab, and to train nothing.

Targets, which say what to make
  all                    The figures, tables and report of Endrizzi et al. (the
                         default). With predictions=archive, it makes `papers`
  papers                 The reports of both papers, and a page that links to them
  fig3, table2, ...      One figure or table of Endrizzi et al.
  perclass_fig4, ...     One figure or table of Toure and Stephens
  figures, tables        Every figure, or every table, of Endrizzi et al.
  data, train, pooled    One stage. The config key `only` narrows it to a subset
  fit                    A model to deploy, for each cohort
  beyond                 The studies that deferlab adds to the papers
  stress, survey         Two of those studies, which also try methods that you add
  neural, per_class      The experiments of Toure and Stephens, on images or on tables
  The path of any result is a target too. --list-target-rules lists every name.

Examples
  deferlab run fig3 --config preset=paper predictions=archive    # no training
  deferlab run --configfile hospital.yaml                        # your own cohort
  deferlab run pooled --config only=TRACE                        # train one cohort
  deferlab run -F train --config only=TRACE,svc,3                # retrain one member
  deferlab run -F train --config 'only=n300_p0.10*'              # or all that match
  deferlab run --profile profiles/slurm-small --config preset=paper

Options
  -n              Say which jobs would run and why, and run none
  -f              Make the targets again, even if they are up to date
  -R STEP...      Run these steps again, and all that depends on them
  -F              Make the targets again with all that they need, training included
  --cores N       Use at most N cores
  --configfile F  Take config keys from a YAML file

Every other option is Snakemake's: see `snakemake --help`."""


def run(arguments: Sequence[str]) -> None:
    """Run Snakemake with these arguments, or print our own help."""
    if {"--help", "-h"} & set(arguments):
        print(HELP)
        return
    given, others = _parse(arguments)
    _check_config(given)
    # Jobs call `python`, which must be this installation's even if it is not activated.
    os.environ["PATH"] = os.pathsep.join(
        [str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    # A packaged profile can be named as it would be in a clone.
    words = [
        str(WORKFLOW / word)
        if word.startswith("profiles/") and not Path(word).exists()
        else word
        for word in arguments
    ]
    snakefile = f"--snakefile={WORKFLOW / 'Snakefile'}"
    # Whoever gives one of Snakemake's other options gets Snakemake's own output.
    has_options = any(word.startswith("-") and word not in _FORCES for word in others)
    progress = [] if has_options else ["--logger=deferlab"]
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
    """Refuse a config that Snakemake would meet with a traceback."""
    for path in given.configfile:
        check_config_file(path)
    for setting in given.config:
        if "=" not in setting:
            raise InputError(
                f"--config takes key=value, not {setting!r}: put targets before "
                "--config, and put a value with spaces in quotes"
            )
        check_config_value(*setting.split("=", 1))
