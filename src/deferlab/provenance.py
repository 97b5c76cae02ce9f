"""Where a result came from: the code's commit and the libraries' versions."""

import json
import platform
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from deferlab.digests import PACKAGE, file_digest
from deferlab.errors import InputError
from deferlab.storage import PathLike, check_format_version

# Of a record, and of the manifests that extend one.
FORMAT_VERSION = 1
# A new version of one of these may change a member's predictions.
NUMERICAL = ("numpy", "scipy", "scikit-learn", "xgboost", "xgboost-cpu", "numba")
# A new version of one of these may change a network's members.
NEURAL_LIBRARIES = ("jax", "jaxlib", "optax", "numpy", "pillow")
OTHERS = ("deferlab", "pandas", "matplotlib", "snakemake", "SurvSet")


@cache
def versions(*packages: str) -> dict[str, str]:
    """Give the version of each of these packages that is installed."""
    found = {}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def commit() -> str | None:
    """Give the code's commit, with `-dirty` if it was edited, or None if unknown."""
    checkout = PACKAGE.parents[1]
    if (checkout / ".git").exists():
        command = [
            "git",
            "describe",
            "--always",
            "--dirty",
            "--abbrev=40",
            "--exclude=*",
        ]
        with suppress(OSError, subprocess.CalledProcessError):
            described = subprocess.run(
                command, cwd=checkout, capture_output=True, check=True
            )
            return described.stdout.decode().strip()
    with suppress(metadata.PackageNotFoundError):
        origin = metadata.distribution("deferlab").read_text("direct_url.json") or "{}"
        return json.loads(origin).get("vcs_info", {}).get("commit_id")
    return None


def record(config: Mapping[str, Any]) -> dict[str, Any]:
    """Describe a run by its config, the commit and the libraries' versions."""
    made_with = {"python": platform.python_version(), **versions(*NUMERICAL, *OTHERS)}
    return {
        "format_version": FORMAT_VERSION,
        "commit": commit(),
        "versions": made_with,
        "config": dict(config),
    }


def read_manifest(path: PathLike) -> tuple[dict[str, Any], list[Path]]:
    """Give the settings that made some stored tables, and those tables' paths.

    A table that is missing, or fails its checksum, is refused.
    """
    stored = json.loads(Path(path).read_bytes())
    folder = Path(path).parent
    check_format_version(stored["format_version"], path, FORMAT_VERSION)
    # That of the replicates has one table, and other names for its keys.
    tables = stored.get("tables") or {"summary.csv": stored["summary_digest"]}
    for name, digest in tables.items():
        if not (folder / name).exists() or file_digest(folder / name) != digest:
            raise InputError(
                f"{folder / name} is missing, or fails the checksum in its manifest"
            )
    return stored.get("settings") or stored["config"], [
        folder / name for name in tables
    ]
