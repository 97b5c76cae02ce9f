"""A fitted model's predictions for a cohort's external rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from deferlab.assessment.limits import Trial
from deferlab.data.cohort_data import CohortData
from deferlab.data.feature_schema import read_features
from deferlab.errors import InputError
from deferlab.files.keys import label_key
from deferlab.model.fitted_model import FittedModel
from deferlab.model.odd_columns import find_odd_columns
from deferlab.predictions import Predictions, binary_c_sum
from deferlab.selective.cutoffs import UNFAMILIAR, Cutoffs
from deferlab.triage.lists import TRAINED


def trial_on(external: Predictions, model: FittedModel, cutoffs: Cutoffs) -> Trial:
    """Try a model's cut-offs on its predictions for the external rows."""
    ids = pd.Series(external.ids).map(label_key) if model.id_column else None
    return Trial(
        cutoffs, external, is_trained=external.scores[TRAINED].astype(bool), ids=ids
    )


def predict_external(model: FittedModel, cohort: CohortData) -> Predictions:
    """Predict for a cohort's external rows.

    A column that is unlike the cohort's is named and not refused, since these rows are
    there to test the model. Its unfamiliar patients are marked as in any list.
    """
    if cohort.external is None:
        raise InputError(
            f"the external rows cannot test the model: {cohort.why_untested}"
        )
    cases = cohort.external.cases
    # A second file may number its patients afresh, so there a shared ID only draws a
    # warning.
    in_development = cohort.external.has_shared_id & (not cohort.entry.external_files)
    values = read_features(cases.table, model.schema).values
    scored = model.score(cases.table, values)
    variance = scored.scores["variance"]
    scores = {
        "variance": variance,
        "c_sum": binary_c_sum(
            scored.p, variance, np.full(len(scored), len(model.classifiers))
        ),
        TRAINED: scored.scores[TRAINED] | in_development,
        UNFAMILIAR: scored.scores[UNFAMILIAR],
    }
    odd = [
        f"{column.name} is unlike the cohort's: {column.finding}. A list of such "
        "patients would be refused."
        for column in find_odd_columns(
            cases.table, values, schema=model.schema, cohort=model.cohort
        )
    ]
    return replace(
        scored,
        scores=scores,
        warnings=(*odd, *scored.warnings),
        label=cases.outcome.label.to_numpy(),
        ids=cases.ids.to_numpy(),
        groups=cases.groups,
        subgroups=cases.subgroups,
        notes=(*cases.table.notes, *cases.outcome.notes),
    )
