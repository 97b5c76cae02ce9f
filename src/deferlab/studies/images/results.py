"""The folder of result tables and their manifest, which is all that the report
needs.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.config.neural import Neural
from deferlab.digests import file_digest
from deferlab.errors import InputError
from deferlab.provenance import (
    FORMAT_VERSION,
    NEURAL_LIBRARIES,
    commit,
    read_manifest,
    versions,
)
from deferlab.storage import read_parquet

# Each kind of experiment, and the tables that it gives.
TABLES = {
    "shift": ("shift", "shift_cases"),
    "noise": ("noise",),
    "graded": (
        "networks",
        "classes",
        "policies",
        "policy_curves",
        "signatures",
        "confusion",
        "cases",
    ),
}


def protocol(neural: Neural) -> dict[str, Any]:
    """Give the settings that decide the results. Where a file came from does not."""
    checksums = {name: source.sha256 for name, source in neural.sources}
    ordered = {"kl_weights": sorted(neural.kl_weights), "noise": sorted(neural.noise)}
    return neural.model_dump(exclude={"data"}) | ordered | {"sources": checksums}


def departures(
    settings: Mapping[str, Any], reference: Mapping[str, Any]
) -> dict[str, str]:
    """Name each config key whose value is not the reference's, and say how it differs.

    >>> settings = {"shift": {"seeds": 3, "rank": 25}}
    >>> departures(settings, {"shift": {"seeds": 5, "rank": 25}})
    {'neural.shift.seeds': '3, not 5'}
    """
    ours, theirs = (
        pd.json_normalize(dict(x)).to_dict("records")[0] for x in (settings, reference)
    )
    changed = [key for key in theirs if ours[key] != theirs[key]]
    return {f"neural.{key}": f"{ours[key]}, not {theirs[key]}" for key in changed}


def manifest(tables: Iterable[Path], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Describe a run's settings and its tables, with their checksums."""
    return {
        "format_version": FORMAT_VERSION,
        "commit": commit(),
        "versions": versions(*NEURAL_LIBRARIES),
        "settings": settings,
        "tables": {path.name: file_digest(path) for path in tables},
    }


def stored_tables(folder: Path, settings: Mapping[str, Any]) -> list[Path]:
    """List a folder's tables, and refuse any that are damaged or of other settings.

    Any number of seeds will do.
    """
    path = folder / "manifest.json"
    if not path.exists():
        raise InputError(
            f"{folder} holds no neural results, so they need predictions=train"
        )
    stored, tables = read_manifest(path)
    for key, difference in departures(settings, stored).items():
        if not key.endswith(".seeds"):
            raise InputError(
                f"config key {key} is {difference} as for the results in {folder}: "
                "leave it as it was, or use predictions=train"
            )
    return tables


def read_tables(paths: Iterable[str | Path]) -> dict[str, pd.DataFrame]:
    """Read result tables, under their names."""
    tables = {Path(path).stem: read_parquet(path).table for path in paths}
    if "policy_curves" in tables and "missed" not in tables["policy_curves"]:
        tables |= _with_missed_counts(tables)
    return tables


def experiments_in(paths: Iterable[Path]) -> list[str]:
    """Name the experiments that some result tables hold."""
    tables = read_tables(
        path for path in paths if path.stem in ("shift", "noise", "networks")
    )
    return pd.concat(tables.values())["experiment"].unique().tolist()


def _with_missed_counts(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Add the counts of the missed to stored results that have only the shares.

    A count is the critical FNR, times the share of critical cases kept, times their
    number. The stored curves are means over seeds, so their counts are near to the mean
    count, and not exact.
    """
    classes = tables["classes"].drop_duplicates(["experiment", "class"])
    n_critical = classes[classes["critical"]].groupby("experiment")["cases"].sum()
    policies = tables["policies"]
    keys = policies.columns.drop(["metric", "value"]).tolist()
    shares = policies.pivot(index=keys, columns="metric", values="value")
    missed = (shares["fnr_80"] * shares["critical_coverage_80"]).mul(
        n_critical, level="experiment"
    )
    added = missed.reset_index(name="value").assign(metric="missed_80")
    curves = tables["policy_curves"]
    share_missed = curves["critical_fnr"].fillna(0) * curves["critical_coverage"]
    return {
        "policies": pd.concat([policies, added], ignore_index=True),
        "policy_curves": curves.assign(
            missed=share_missed * curves["experiment"].map(n_critical)
        ),
    }
