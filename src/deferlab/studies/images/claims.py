"""The second paper's figures beside ours.

A tolerance is a few of the paper's own standard deviations where it gives them: about
0.01 for an AUROC, and 0.02 for an AUSC or an FNR. None was fitted to our results.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from deferlab.studies.images import summaries
from deferlab.studies.images.summaries import RUN, gap, over_seeds

NOT_RUN = "not run"
_WITHIN = {"auroc": 0.03, "ausc": 0.05, "fnr_80": 0.05}
_FACTOR = {"ratio": 1.25, "boundary_ratio": 1.25, "r_rel": 2.0}
_KEYS = ["topic", "metric", "score", "noise"]
_COLUMNS = [*_KEYS, "minus", *RUN, "paper", "estimate", "ci_low", "ci_high", "seeds"]


def claims(published: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Give a row for each published figure, and each of our runs that stands in
    for it.
    """
    published = published.rename(
        columns={"value": "paper", "missed": "paper_missed"}
    ).astype({"noise": float})
    ours = _by_seed(tables)
    rows = [*_figures(published, ours), *_orders(published, ours)]
    answered = published.merge(
        ours[_KEYS].drop_duplicates(), how="left", indicator=True
    )
    rows.append(answered.query("_merge == 'left_only'").assign(verdict=NOT_RUN))
    table = pd.concat(rows, ignore_index=True)
    counts = over_seeds(ours[ours["metric"] == "missed_80"], ["score"])
    counts = counts[[*RUN, "score"]].assign(metric="fnr_80", missed=counts["estimate"])
    table = table.reindex(
        columns=[*_COLUMNS, "tolerance", "verdict", "wholly", "paper_missed"]
    )
    return (
        table.merge(counts, how="left") if len(counts) else table.assign(missed=np.nan)
    )


def _by_seed(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Every network's figures, under the keys of the published ones."""
    parts = [tables["shift"]] if "shift" in tables else []
    if "policies" in tables:
        risks = (
            tables["policies"]
            .query("rule == 'argmax'")
            .rename(columns={"policy": "score"})
        )
        boundary = summaries.boundary_ratio(tables["confusion"])
        parts += [risks, boundary.assign(score="cbec", metric="boundary_ratio")]
    parts = [part.assign(noise=0.0) for part in parts]
    if "noise" in tables:
        parts.append(summaries.absolute_r_rel(tables["noise"]))
    ours = pd.concat(parts, ignore_index=True)
    # With grades, the paper reports each kind of posterior apart.
    posterior = ours["posterior"].where(
        ~ours["posterior"].str.startswith("kl_"), "low_rank"
    )
    topic = posterior.where(
        ours["experiment"].isin(["retina", "grades"]), ours["experiment"]
    )
    return ours.assign(topic=topic)


def _figures(published: pd.DataFrame, ours: pd.DataFrame) -> Iterator[pd.DataFrame]:
    paired = published.merge(over_seeds(ours, _KEYS), on=_KEYS)
    for metric, rows in paired.groupby("metric", sort=False):
        if metric in _WITHIN:
            low = rows["paper"] - _WITHIN[metric]
            high = rows["paper"] + _WITHIN[metric]
            tolerance = f"within {_WITHIN[metric]}"
        else:
            low = rows["paper"] / _FACTOR[metric]
            high = rows["paper"] * _FACTOR[metric]
            tolerance = f"within a factor of {_FACTOR[metric]:g}"
        near = rows["estimate"].between(low, high)
        far = (rows["ci_low"] > high) | (rows["ci_high"] < low)
        # None of these figures can be negative.
        rows = rows.assign(ci_low=rows["ci_low"].clip(lower=0), tolerance=tolerance)
        wholly = (rows["ci_low"] >= low) & (rows["ci_high"] <= high)
        yield rows.assign(verdict=_verdict(near, far), wholly=wholly)


def _orders(published: pd.DataFrame, ours: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Differences between scores, which test the paper's ranking whatever the level."""
    ranked = published.query("metric in ('auroc', 'ausc', 'r_rel')")
    for (topic, metric, noise), rows in ranked.groupby(
        ["topic", "metric", "noise"], sort=False
    ):
        paper = rows.set_index("score")["paper"].sort_values(ascending=False)
        seeds = ours.query("topic == @topic and metric == @metric and noise == @noise")
        # A run need not have every share of noise.
        if seeds.empty:
            continue
        for higher, lower in _claimed_pairs(list(paper.index), metric):
            gaps = gap(seeds, "score", first=higher, second=lower)
            keys = {"topic": topic, "metric": metric, "noise": noise, "score": higher}
            gaps = gaps.assign(
                **keys, minus=lower, paper=round(paper[higher] - paper[lower], 3)
            )
            above = gaps["ci_low"] > 0
            below = gaps["ci_high"] < 0
            verdict = _verdict(above, below)
            yield gaps.assign(
                tolerance="interval above 0", verdict=verdict, wholly=above
            )


def _verdict(agrees: pd.Series, differs: pd.Series) -> np.ndarray:
    return np.select([agrees, differs], ["agrees", "differs"], "unclear")


def _claimed_pairs(descending: list[str], metric: str) -> list[tuple[str, str]]:
    """Neighbours in the paper's order, or for AUSC every policy against the paper's
    best.
    """
    if metric != "ausc":
        return list(pairwise(descending))
    # The paper finds Split MI as good as its best, which is no claim of an order.
    *others, best = (score for score in descending if score != "split_mi")
    return [(score, best) for score in others]
