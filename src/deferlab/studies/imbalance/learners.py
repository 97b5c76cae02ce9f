"""Table S10: how well each learner predicts in each cohort."""

import pandas as pd

from deferlab.ensemble.learners import label_of
from deferlab.ensemble.pooling import each_learner_alone
from deferlab.predictions import Predictions
from deferlab.report.tables import with_cohort
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import cohort_title, number
from deferlab.selective.model_quality import auroc

# No learner's name can have a space.
_ENSEMBLE = "all models"


def learner_accuracy(pooled: Predictions) -> pd.DataFrame:
    """Give the AUROC and the Brier score of each learner alone, and then of the
    ensemble.
    """
    models = each_learner_alone(pooled) | {_ENSEMBLE: pooled}
    rows = [
        {
            "model": model,
            "auroc": auroc(each.y, each.p),
            "brier": ((each.p - each.y) ** 2).mean(),
        }
        for model, each in models.items()
    ]
    return pd.DataFrame(rows)


def learners_table(table: pd.DataFrame) -> NumbersAndText:
    """Typeset the result of `learner_accuracy`, for each cohort's `title`."""
    lines: list[list[Cell]] = []
    for title, cohort in table.groupby("title", sort=False):
        lines.append([cohort_title(title)])
        for row in cohort.itertuples():
            name = "The ensemble" if row.model == _ENSEMBLE else label_of(row.model)
            lines.append([name, number(row.auroc, 3), number(row.brier, 3)])
    part = Part(["Learner", "AUROC", "Brier score"], lines)
    return with_cohort(table), Typeset("Each learner's accuracy", [part])
