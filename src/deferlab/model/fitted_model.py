"""A cohort's fitted ensemble, which scores new patients and may hold its own
cut-offs.
"""

import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from deferlab.checks import Floats
from deferlab.data.feature_schema import (
    Feature,
    describe_blanks,
    describe_unseen,
    read_features,
)
from deferlab.errors import InputError
from deferlab.files.keys import label_key
from deferlab.files.outcomes import OutcomeDefinition
from deferlab.files.reading import from_frame
from deferlab.files.table import Table
from deferlab.model.arrays import ArrayClassifier
from deferlab.model.guard import CohortFacts, describe_unfamiliar, find_unfamiliar
from deferlab.model.odd_columns import refuse_odd_columns
from deferlab.model.reasons import NOT_CAUSES, REASONS, find_reasons
from deferlab.predictions import Predictions
from deferlab.rows import KnownRows, short_digest
from deferlab.selective.cutoffs import UNFAMILIAR, Cutoffs
from deferlab.selective.cutoffs_parts import CLEAR
from deferlab.selective.headcount import Headcount
from deferlab.selective.origin import Origin
from deferlab.selective.umbrella import describe_missing_cutoffs
from deferlab.selective.verdicts import why_refused
from deferlab.storage import PathLike
from deferlab.triage import lists
from deferlab.triage.lists import Decided, Risks
from deferlab.triage.promise import Promise, check_origin, promise, rule_and_reviews


@dataclass(frozen=True, repr=False)
class FittedModel:
    """The model to deploy, which `load_model` gives."""

    name: str
    tau: float
    schema: Sequence[Feature]
    cohort: CohortFacts
    # For each learner, its arrays, or else a calibrated scikit-learn classifier.
    classifiers: Mapping[str, Any]
    cutoffs: Cutoffs | None = None
    id: str | None = None
    # A model of format version 1 has none of the rest.
    run: str | None = None
    id_column: str | None = None
    training_rows: KnownRows | None = None
    trained_on: Headcount | None = None
    warnings: Sequence[str] = ()
    # The learners that were asked for, and would have stored patients' rows.
    left_out: Sequence[str] = ()
    outcome: OutcomeDefinition | None = None

    @property
    def origin(self) -> Origin:
        """What identifies this model's probabilities, to any cut-offs."""
        return Origin("probability", self.name, model=self.id, run=self.run)

    def __repr__(self) -> str:
        return "\n".join(self._rule_in_words())

    def _repr_html_(self) -> str:
        return "".join(f"<p>{html.escape(line)}</p>" for line in self._rule_in_words())

    def save(self, path: PathLike) -> None:
        """Refuse, since only a model that `deferlab.fit` has just returned can be
        saved.
        """
        raise InputError(
            f"this model was opened from a file, so copy that file to {path}, with its "
            "private file of patients if you have one"
        )

    def report(self, path: PathLike) -> None:
        """Refuse, since the page needs the cohort, which no model's file holds."""
        raise InputError(
            f"{path} needs the cohort, which a model's file does not hold: call "
            "`report` on a model that `deferlab.fit` has just returned"
        )

    def predict(
        self,
        patients: pd.DataFrame,
        cutoffs: Cutoffs | None = None,
        *,
        accept: Sequence[str] = (),
        reasons: bool = False,
    ) -> pd.DataFrame:
        """Score new patients and, given cut-offs, decide for each of them.

        Patients whom the model does not know are never cleared.

        Parameters
        ----------
        patients : DataFrame
            It must have the cohort's feature columns. Other columns are not read.
        cutoffs : Cutoffs, default=None
            If None, the model's own, if it has any.
        accept : sequence of str, default=()
            Columns that may be unlike the cohort's. Nothing is then promised.
        reasons : bool, default=False
            Whether to name what raises the probability of each who is not cleared.

        Returns
        -------
        DataFrame
            Each patient's `probability`, its `variance` over the learners, and
            `predicted`. With cut-offs it has all the columns that `deferlab predict`
            adds, and what they promise is in its `attrs["promise"]`.

        Raises
        ------
        InputError
            If a feature is absent or unlike the cohort's, or if the cut-offs are
            another model's or broke a limit on the external patients.
        """
        if not isinstance(patients, pd.DataFrame) or patients.empty:
            raise InputError(
                "give the patients as a DataFrame with rows and named columns"
            )
        table = from_frame("the data frame", patients)
        # Counted from 0, like the rows of every array.
        table = replace(table, cells=table.cells.reset_index(drop=True))
        cutoffs = cutoffs or self.cutoffs
        accept = [accept] if isinstance(accept, str) else accept
        made = self.make_list(table, cutoffs, accept=accept, reasons=reasons)
        for warning in made.warnings:
            warn(warning, stacklevel=2)
        listed = pd.DataFrame(made.columns, patients.index)
        if not cutoffs:
            listed = listed.filter(["probability", "variance", "predicted", REASONS])
        listed.attrs["promise"] = " ".join(made.promise.lines)
        return listed

    def make_list(
        self,
        table: Table,
        cutoffs: Cutoffs | None,
        *,
        accept: Sequence[str] = (),
        audit: float | None = None,
        reasons: bool = False,
    ) -> Decided:
        """Score a file of new patients and, given cut-offs, decide for each of them."""
        if cutoffs:
            check_origin(cutoffs, self.origin)
            cutoffs.refuse_if_broken()
        reading = read_features(table, self.schema)
        refuse_odd_columns(
            table, reading.values, schema=self.schema, cohort=self.cohort, accept=accept
        )
        scored = self.score(table, reading.values)
        risks = Risks(
            scored.p,
            self.origin,
            is_trained=scored.scores[lists.TRAINED],
            is_unfamiliar=scored.scores[UNFAMILIAR].astype(bool),
            is_accepted=bool(accept),
        )
        predicted = scored.predicted
        if cutoffs:
            decided = lists.decide(cutoffs, table, risks=risks, audit=audit)
            predicted = lists.predicted_class(decided.columns["decision"], predicted)
        else:
            decided = _undecided(scored)
        columns = {
            "probability": scored.p,
            "variance": scored.scores["variance"],
            "predicted": predicted,
            **decided.columns,
            lists.NOTE: lists.with_training_note(reading.notes, risks.is_trained),
            lists.RULE: lists.rule_label(
                risks, cutoffs, is_guaranteed=decided.promise.is_guarantee
            ),
            UNFAMILIAR: scored.scores[UNFAMILIAR],
        }
        lines = decided.lines
        if reasons:
            columns[REASONS] = self._reasons(
                table, reading.values, scored=scored, cutoffs=cutoffs
            )
            lines = [*lines, NOT_CAUSES]
        unseen = describe_unseen(table, reading.values, self.schema)
        warnings = [*scored.warnings, *unseen, *decided.warnings]
        return decided._replace(columns=columns, lines=lines, warnings=warnings)

    def score(self, table: Table, values: Floats) -> Predictions:
        """Predict for a file's features, and mark its training rows and unfamiliar
        patients.
        """
        by_learner = self.probabilities(values)
        is_trained = np.zeros(len(values), bool)
        if self.training_rows:
            named = (
                self.id_column if self.id_column and table.has(self.id_column) else None
            )
            is_trained = self.training_rows.among(
                values, table.keys(named) if named else None
            )
        scores = {
            "variance": pd.DataFrame(by_learner).var(axis=1).to_numpy(),
            lists.TRAINED: is_trained,
            UNFAMILIAR: find_unfamiliar(values, self.schema, self.cohort),
        }
        warnings = (
            *describe_unfamiliar(values, self.schema, self.cohort),
            *describe_blanks(values, self.schema),
        )
        return Predictions.binary(
            by_learner.mean(axis=1),
            self.tau,
            scores=scores,
            name=self.name,
            warnings=warnings,
        )

    def probabilities(self, values: Floats) -> Floats:
        """Give each learner's probability of the outcome, as rows x learners."""
        with _thread_pools().limit(limits=1):
            return np.column_stack(
                [
                    classifier.predict_proba(values)[:, 1]
                    for classifier in self.classifiers.values()
                ]
            ).astype(float)

    def probability(self, values: Floats) -> Floats:
        """Give each row's probability of the outcome, which is the learners' mean."""
        return self.probabilities(values).mean(axis=1)

    def _reasons(
        self, table: Table, values: Floats, scored: Predictions, cutoffs: Cutoffs | None
    ) -> NDArray[np.object_]:
        """Say why each patient is not cleared: by their values, or as one who is
        unfamiliar.
        """
        is_low = np.zeros(len(values), bool)
        if cutoffs:
            is_low = cutoffs.decide(scored.p, lists.levels_in(table, cutoffs)) == CLEAR
        by_values = find_reasons(
            table,
            values,
            scored.p,
            schema=self.schema,
            probability=self.probability,
            is_wanted=~is_low,
        )
        return np.where(is_low, scored.scores[UNFAMILIAR], by_values)

    def _rule_in_words(self) -> list[str]:
        title = f"The model {self.id} of {self.name}, on {len(self.schema):,} features."
        if not self.cutoffs:
            return [title, "It holds no cut-offs, and promises nothing."]
        if self.cutoffs.is_broken:
            return [title, why_refused(self.cutoffs.provenance.broken_limits)]
        promised = promise(self.cutoffs, self.origin)
        said = [
            *promised.lines,
            *promised.warnings,
            *describe_missing_cutoffs(self.cutoffs),
        ]
        return [title, rule_and_reviews(self.cutoffs), *said]


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries' pools takes longer than scoring a small batch."""
    return ThreadpoolController()


def _undecided(scored: Predictions) -> Decided:
    """Say what a model without cut-offs found."""
    lines = [
        f"It predicts {scored.predicted.sum():,} of them positive at its threshold of "
        f"{scored.tau:.3g}."
    ]
    warnings = []
    if n_trained := scored.scores[lists.TRAINED].sum():
        warnings.append(f"The model was trained on {n_trained:,} of these rows.")
    return Decided({}, Promise([], []), lines=lines, warnings=warnings)


def model_id(model: FittedModel, others: Sequence[Floats] = ()) -> str:
    """Hash all that the model predicts with. `others` stand for any objects."""
    features = [
        (f.name, f.missing, list(map(label_key, f.levels or ()))) for f in model.schema
    ]
    stored = [
        each for each in model.classifiers.values() if isinstance(each, ArrayClassifier)
    ]
    described = json.dumps(
        [model.tau, features, [each.kind for each in stored]]
    ).encode()
    arrays = [
        fold[name] for each in stored for fold in each.folds for name in sorted(fold)
    ]
    return short_digest(described, *arrays, *others)
