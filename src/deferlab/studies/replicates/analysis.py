"""How far the grid's figures move when the same condition is drawn again."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.data.synthetic import Condition
from deferlab.digests import file_digest
from deferlab.predictions import Predictions
from deferlab.provenance import read_manifest, record
from deferlab.selective.asymmetry import asymmetry
from deferlab.selective.methods import PROPOSED
from deferlab.storage import PathLike, read_stacked, write_csv, write_json
from deferlab.studies.imbalance.summaries import (
    KEYS,
    grid_curves,
    grid_summary,
    phase_diagram,
)

# The two panels of Figs 3 and C1.
MEASURES = ["sensitivity_h_total", "gain_h_tau_ccr"]
_METHODS = ("h_total", "h_tau", PROPOSED)


def replicate_summary(
    pooled: Mapping[Condition, Predictions], rates: Sequence[float], bins: str
) -> pd.DataFrame:
    """Give a row for each data set: its cells of Figs 3 and C1, its slopes and its
    asymmetry test.
    """
    rows = [
        condition._asdict()
        | _measures(
            condition._replace(replicate=0), predictions, rates=rates, bins=bins
        )
        for condition, predictions in pooled.items()
    ]
    return pd.DataFrame(rows).round(6)


def _measures(
    cell: Condition, predictions: Predictions, rates: Sequence[float], bins: str
) -> dict[str, float]:
    alone = {cell: predictions}
    summary = grid_summary(alone, grid_curves(alone, rates, _METHODS), _METHODS)
    by_method = summary.set_index("method")
    test = asymmetry(predictions, bins).iloc[0]
    return {
        **phase_diagram(summary)[MEASURES].iloc[0],
        "kept_positives_h_total": by_method.loc["h_total", ["tp", "fn"]].sum(),
        **by_method["slope"].add_prefix("slope_"),
        "asymmetry_p": test["p"],
        "asymmetry_ratio": test["gap"],
    }


def write_summary(
    pooled: Mapping[Condition, Predictions],
    settings: Mapping[str, Any],
    path: PathLike,
    manifest_path: PathLike,
) -> None:
    """Write the summary, and a manifest of its settings, versions and checksum."""
    write_csv(
        replicate_summary(pooled, settings["rates"], settings["asymmetry_bins"]), path
    )
    write_json(
        record(settings) | {"summary_digest": file_digest(Path(path))}, manifest_path
    )


def read_summary(manifest: PathLike) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Read a stored summary, and the settings that made it."""
    settings, tables = read_manifest(manifest)
    return read_stacked(tables), settings


def spread(
    summary: pd.DataFrame, settings: Mapping[str, Any], printed: pd.DataFrame
) -> pd.DataFrame:
    """Give a row for each data set and measure, with its cell's mean, SD and printed
    value.
    """
    keys = [*KEYS, "measure"]
    table = summary.melt([*KEYS, "replicate", "asymmetry_p"], MEASURES, "measure")
    over_replicates = table.groupby(keys)["value"].agg(
        mean="mean", sd="std", defined="count"
    )
    in_paper = printed.melt(KEYS, MEASURES, "measure", "printed").set_index(keys)
    table = table.join(over_replicates, on=keys).join(in_paper, on=keys)
    # The paper prints nothing about another generator's data.
    return table.assign(printed=math.nan) if settings["generator"] else table
