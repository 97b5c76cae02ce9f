"""Do the scores tell shifted cases, such as a new site's, from familiar ones?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deferlab.checks import Integers
from deferlab.perclass.scores import case_scores
from deferlab.selective.model_quality import auroc
from deferlab.storage import PathLike, read_parquet, write_csv, write_parquet

# The scores that Toure and Stephens compare, besides each class's C_k.
OVERALL_SCORES = ("neg_msp", "mi", "eu_var", "c_sum")


def detection(
    familiar: pd.DataFrame, shifted: pd.DataFrame, scores: Iterable[str]
) -> pd.DataFrame:
    """Give each score's `auroc` for telling shifted from familiar cases, and a `ratio`.

    The ratio is the shifted cases' mean over the familiar cases', or blank if that is
    0.
    """
    is_shifted = np.repeat([0, 1], [len(familiar), len(shifted)])
    rows = []
    for score in scores:
        values = np.concatenate([familiar[score], shifted[score]])
        usual = familiar[score].mean()
        ratio = shifted[score].mean() / usual if usual > 0 else np.nan
        rows.append(
            {"score": score, "auroc": auroc(is_shifted, values), "ratio": ratio}
        )
    return pd.DataFrame(rows)


def by_metric(table: pd.DataFrame) -> pd.DataFrame:
    """Give the result of `detection` with a row for each `score` and `metric`, and its
    `value`.
    """
    stacked = table.set_index("score").rename_axis(columns="metric").stack()
    return stacked.reset_index(name="value")


def shift_scores(n_classes: int) -> list[str]:
    """Name the scores that a shift is measured by."""
    return [*OVERALL_SCORES, *(f"c_{k}" for k in range(n_classes))]


@dataclass(frozen=True, kw_only=True)
class Shift:
    """The result of `detection`, and the cases' scores that it came from."""

    table: pd.DataFrame
    familiar: pd.DataFrame
    shifted: pd.DataFrame

    @classmethod
    def of(
        cls, models: Sequence[tuple[pd.DataFrame, pd.DataFrame]], n_classes: int
    ) -> Self:
        """Average over models, each of which has scored familiar cases and shifted
        ones.

        Two models' scores are never ranked together, since their scales may differ.
        """
        scores = shift_scores(n_classes)
        tables = [detection(familiar, shifted, scores) for familiar, shifted in models]
        return cls(
            table=pd.concat(tables).groupby("score", sort=False).mean().reset_index(),
            familiar=pd.concat(familiar[scores] for familiar, _ in models),
            shifted=pd.concat(shifted[scores] for _, shifted in models),
        )

    @classmethod
    def over_folds(
        cls, held_out: NDArray[Any], fold: Integers, external: NDArray[Any]
    ) -> Self:
        """Compare each fold's held-out cases with the external ones, under that fold's
        network.

        `held_out` is members x cases x classes, and `external` has such an array for
        each fold.
        """
        models = [
            (case_scores(held_out[:, fold == k], []), case_scores(members, []))
            for k, members in enumerate(external)
        ]
        return cls.of(models, n_classes=held_out.shape[2])

    def write(self, table: PathLike, cases: PathLike) -> None:
        """Write the table as CSV, and the cases' scores as Parquet."""
        write_csv(self.table, table)
        sides = [
            self.familiar.assign(is_shifted=False),
            self.shifted.assign(is_shifted=True),
        ]
        write_parquet(pd.concat(sides, ignore_index=True), cases)

    @classmethod
    def read(cls, table: PathLike, cases: PathLike) -> Self:
        """Read what `write` wrote."""
        scores = read_parquet(cases).table
        is_shifted = scores.pop("is_shifted")
        return cls(
            table=pd.read_csv(table),
            familiar=scores[~is_shifted],
            shifted=scores[is_shifted],
        )
