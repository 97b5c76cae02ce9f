"""Where a result came from: the code's commit and the libraries' versions."""

import json
import platform
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

from deferlab.digests import PACKAGE

# Of a record, and of the manifests that extend one.
FORMAT_VERSION = 1
# A new version of one of these may change a member's predictions.
NUMERICAL = ("numpy", "scipy", "scikit-learn", "xgboost", "xgboost-cpu", "numba")
OTHERS = ("deferlab", "pandas", "matplotlib", "snakemake", "SurvSet")


@cache
def versions(*packages: str) -> dict[str, str]:
    """Those of the packages that are installed."""
    found = {}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def commit() -> str | None:
    """Of the checkout, with `-dirty` if it was edited, or of an installation from a git URL."""
    checkout = PACKAGE.parents[1]
    if (checkout / ".git").exists():
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        with suppress(OSError, subprocess.CalledProcessError):
            described = subprocess.run(command, cwd=checkout, capture_output=True, check=True)
            return described.stdout.decode().strip()
    with suppress(metadata.PackageNotFoundError):
        origin = metadata.distribution("deferlab").read_text("direct_url.json") or "{}"
        return json.loads(origin).get("vcs_info", {}).get("commit_id")
    return None


def record(config: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "commit": commit(),
        "versions": {"python": platform.python_version(), **versions(*NUMERICAL, *OTHERS)},
        "config": dict(config),
    }
