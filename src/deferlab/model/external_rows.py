"""A fitted model's predictions for a cohort's external rows."""

from dataclasses import replace

import numpy as np

from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import external_cohort
from deferlab.model.fitted_model import FittedModel
from deferlab.predictions import Predictions, binary_c_sum
from deferlab.triage.lists import TRAINED


def validate(model: FittedModel, entry: Cohort) -> tuple[Predictions, float | None]:
    """The predictions, under the model's tau, and the share of the rows that were censored."""
    cases, in_development = external_cohort(entry)
    scored = model.score(cases.table)
    variance, n_learners = scored.scores["variance"], np.full(len(scored), len(model.classifiers))
    c_sum = binary_c_sum(scored.p, variance, n_learners)
    is_trained = scored.scores[TRAINED] | in_development
    scores = {"variance": variance, "c_sum": c_sum, TRAINED: is_trained}
    validated = replace(
        scored,
        scores=scores,
        label=cases.outcome.label.to_numpy(),
        ids=cases.ids.to_numpy(),
        groups=cases.groups,
        subgroups=cases.subgroups,
        notes=(*cases.table.notes, *cases.outcome.notes),
    )
    return validated, cases.outcome.censored
