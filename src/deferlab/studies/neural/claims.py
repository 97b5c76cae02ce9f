"""The second paper's figures beside ours.

A tolerance is a few of the paper's own standard deviations where it gives them: about 0.01 for an
AUROC, and 0.02 for an AUSC or an FNR. None was fitted to our results.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from deferlab.studies.neural import summaries
from deferlab.studies.neural.summaries import RUN, gap, over_seeds

_WITHIN = {"accuracy": 0.03, "auroc": 0.03, "ausc": 0.05, "fnr_80": 0.05}
_FACTOR = {"ratio": 1.25, "boundary_ratio": 1.25, "r_rel": 2.0}
_KEYS = ["topic", "metric", "score", "noise"]
_COLUMNS = [*_KEYS, "minus", *RUN, "paper", "estimate", "ci_low", "ci_high", "seeds"]


def claims(published: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each published figure, and each of our runs that stands in for it."""
    published = published.rename(columns={"value": "paper"})
    rows = [*_figures(published, tables), *_orders(published, tables)]
    table = pd.concat(rows, ignore_index=True)
    return table.reindex(columns=[*_COLUMNS, "tolerance", "verdict"])


def _figures(published: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[pd.DataFrame]:
    risks = over_seeds(tables["policies"].query("rule == 'argmax'"), ["policy", "metric"])
    boundary = summaries.boundary_ratio(tables["confusion"])
    graded = pd.concat(
        [
            risks.rename(columns={"policy": "score"}),
            boundary.assign(score="cbec", metric="boundary_ratio"),
        ]
    )
    noise = summaries.absolute(summaries.r_rel(tables["noise"]))
    ours = pd.concat([over_seeds(tables["shift"], ["score", "metric"]), graded, noise])
    paired = published.merge(ours.assign(topic=_topic(ours)), on=_KEYS)
    for metric, rows in paired.groupby("metric", sort=False):
        if metric in _WITHIN:
            near = (rows["estimate"] - rows["paper"]).abs() <= _WITHIN[metric]
            tolerance = f"within {_WITHIN[metric]}"
        else:
            near = (rows["estimate"] / rows["paper"]).between(1 / _FACTOR[metric], _FACTOR[metric])
            tolerance = f"within a factor of {_FACTOR[metric]:g}"
        yield rows.assign(tolerance=tolerance, verdict=np.where(near, "agrees", "differs"))


def _orders(published: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Differences between scores, which test the paper's ranking whatever the level."""
    aurocs = tables["shift"].query("metric == 'auroc'")
    areas = summaries.areas(tables["policies"]).rename(columns={"policy": "score"})
    ranked = published.query("metric in ('auroc', 'ausc')").sort_values("paper", ascending=False)
    for (topic, metric), rows in ranked.groupby(["topic", "metric"], sort=False):
        paper = rows.set_index("score")["paper"]
        if metric == "auroc":
            ours, pairs = aurocs, list(pairwise(paper.index))
        else:
            ours = areas[_topic(areas) == topic]
            best = "cbec" if topic == "ensemble" else "c_crit_max"
            # The paper finds Split MI as good as its best, which is no claim of an order.
            pairs = [(score, best) for score in paper.index if score not in (best, "split_mi")]
        for higher, lower in pairs:
            gaps = gap(ours, "score", higher, lower)
            sides = [gaps["ci_low"] > 0, gaps["ci_high"] < 0]
            yield gaps.assign(
                topic=topic,
                metric=metric,
                score=higher,
                minus=lower,
                paper=round(paper[higher] - paper[lower], 3),
                tolerance="interval above 0",
                verdict=np.select(sides, ["agrees", "differs"], "unclear"),
            )


def _topic(table: pd.DataFrame) -> pd.Series:
    """Which of the paper's results a row answers: its experiment, or with grades its posterior."""
    posterior = table["posterior"].where(~table["posterior"].str.startswith("kl_"), "low_rank")
    return posterior.where(table["experiment"].isin(["retina", "grades"]), table["experiment"])
