"""Some lists as one table of patients, with a sentence for all that was left out or
assumed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from deferlab.checks import Flags, Floats
from deferlab.errors import InputError, listing
from deferlab.files.dates import read_dates
from deferlab.files.keys import folded
from deferlab.files.outcomes import OutcomeColumn
from deferlab.files.patients import patient_ids, repeats
from deferlab.files.reading import InputFile
from deferlab.files.table import Table
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import CLEAR, FLAG, REVIEW
from deferlab.triage import lists
from deferlab.triage.edited_lists import checked_probabilities
from deferlab.triage.list_patients import (
    FirstVisits,
    first_visits,
    read_ids,
    why_ids_restart,
)
from deferlab.triage.list_reading import audit_of, last_added, training_rows
from deferlab.triage.monitoring import Listed
from deferlab.triage.rule_outcome import (
    horizon_note,
    name_labels,
    read_outcomes,
    with_known_labels,
)


@dataclass(kw_only=True)
class Lists:
    """The lists that some cut-offs made, and how to read them.

    Reading fills in the last two.
    """

    sources: Sequence[InputFile]
    cutoffs: Cutoffs
    outcome: OutcomeColumn | None = None
    outcomes_file: InputFile | None = None
    date: str | None = None
    id: str | None = None
    group: str | None = None
    audit: float | None = None
    others_negative: bool = False
    notes: list[str] = field(default_factory=list)
    # What the promise about false alarms would need, and is not known to hold.
    doubts: list[str] = field(default_factory=list)

    def read(self) -> Listed:
        """Read every list, and join its outcomes.

        A list of other cut-offs is refused.
        """
        tables = self._read_tables()
        rows = self._joined_rows(tables)
        rows["y"] = self._read_outcomes(tables, rows["id"])
        self._take_as_audited(rows)
        is_new = self._new_to_the_rule(tables, rows)
        rows = rows[is_new].reset_index(drop=True)
        cells = self._cells_at_the_decision(tables)[is_new].reset_index(drop=True)
        visits = self._first_visits(rows, cells)
        self.notes += visits.notes
        restart = self._why_ids_restart(tables)
        return Listed(
            decision=rows["decision"].to_numpy(str),
            y=rows["y"].to_numpy() if self.outcome else None,
            when=rows["batch"].to_numpy(),
            level=rows["by"],
            audit_share=rows["audit"].to_numpy(float),
            is_drawn=rows["drawn"].fillna(True).to_numpy(bool),
            is_first=visits.is_first,
            is_first_of_outcome=visits.is_first_of_outcome,
            why_patients_are_unclear=restart,
            may_have_wrong_outcomes=bool(self.outcomes_file and restart),
        )

    @property
    def _columns_added_later(self) -> list[str]:
        """The lists' own columns of outcomes and times, unless a second file has
        those.
        """
        if not self.outcome or self.outcomes_file:
            return []
        return [name for name in (self.outcome.name, self.outcome.time) if name]

    def _read_tables(self) -> list[Table]:
        roles = [self.date, self.id, self.group, self.cutoffs.by]
        tables = [
            source.read("decision", *self._columns_added_later, *roles)
            for source in self.sources
        ]
        self.notes += dict.fromkeys(note for table in tables for note in table.notes)
        return self._with_known_labels(tables)

    def _joined_rows(self, tables: Sequence[Table]) -> pd.DataFrame:
        """Stack the lists' decisions, with each row's patient and its place in time."""
        numbered = (
            self._rows(table).assign(batch=k) for k, table in enumerate(tables, 1)
        )
        rows = pd.concat(numbered, ignore_index=True)
        for role, column in ("id", self.id), ("group", self.group):
            rows[role] = (
                pd.concat(read_ids(tables, column), ignore_index=True)
                if column
                else None
            )
        if self.date:
            dates = read_dates(tables, self.date)
            self.notes += dates.notes
            return rows.assign(batch=dates.day, seconds=dates.seconds)
        if len(tables) > 1:
            names = ", ".join(source.file.name for source in self.sources)
            self.notes.append(
                f"With no --date, the lists were taken in this order: {names}."
            )
        return rows.assign(seconds=0.0)

    def _take_as_audited(self, rows: pd.DataFrame) -> None:
        """Apply `audit` to the rows of lists that record no draw of their own."""
        is_unmarked = rows["drawn"].isna()
        if not (self.audit and is_unmarked.any()):
            return
        rows.loc[is_unmarked, "audit"] = self.audit
        rows.loc[is_unmarked, "drawn"] = rows["y"].notna()
        self.doubts.append(
            f"a list has no {lists.AUDIT}, so those of its cleared who have an outcome "
            "were taken to have been drawn at random, beforehand"
        )

    def _cells_at_the_decision(self, tables: Sequence[Table]) -> pd.DataFrame:
        """Stack the lists' own cells, without the outcomes that were added later."""
        parts = []
        for table in tables:
            later = [
                header
                for name in self._columns_added_later
                for header in table.find_all(name)
            ]
            cells = table.cells.drop(columns=later)
            parts.append(cells.loc[:, ~cells.columns.duplicated()])
        return pd.concat(parts)

    def _with_known_labels(self, tables: list[Table]) -> list[Table]:
        if not self.outcome:
            return tables
        return with_known_labels(self.outcome, tables, self.cutoffs.provenance.outcome)

    def _new_to_the_rule(self, tables: Sequence[Table], rows: pd.DataFrame) -> Flags:
        """Mark the rows that can test the rule: those that made it would flatter it."""
        is_trained = np.concatenate([training_rows(table) for table in tables])
        if is_trained.all():
            raise InputError(
                "every row of these lists trained the model: monitor new patients"
            )
        if is_trained.any():
            self.notes.append(
                f"{is_trained.sum():,} rows trained the model, and were left out."
            )
        is_known = self._rows_that_set_the_cutoffs(tables, rows) & ~is_trained
        if (is_known | is_trained).all():
            self.doubts.append(
                "these are the patients who set the cut-offs, and not new ones"
            )
            return ~is_trained
        if is_known.any():
            self.notes.append(
                f"{is_known.sum():,} rows set the cut-offs, and were left out."
            )
        return ~is_trained & ~is_known

    def _rows_that_set_the_cutoffs(
        self, tables: Sequence[Table], rows: pd.DataFrame
    ) -> Flags:
        if not self.cutoffs.provenance.rows or not self.outcome:
            return np.zeros(len(rows), bool)
        ends = np.cumsum([len(table.cells) for table in tables])
        found = []
        for table, values in zip(
            tables, np.split(rows[["y", "p"]].to_numpy(), ends), strict=False
        ):
            ids = patient_ids(table, values[:, 0] == 1, self.group)
            found.append(self.cutoffs.provenance.rows.among(values, ids))
        return np.concatenate(found)

    def _why_ids_restart(self, tables: Sequence[Table]) -> str | None:
        """Doubt IDs that count from 1, if they are relied on and --group does not
        confirm them.
        """
        is_confirmed = self.group and folded(self.group) == folded(self.id)
        is_relied_on = self.outcomes_file or not self.group
        if not self.id or is_confirmed or not is_relied_on:
            return None
        return why_ids_restart(tables, self.id)

    def _read_outcomes(self, tables: Sequence[Table], ids: pd.Series) -> Floats:
        """Give 1, 0, and NaN for a blank, from the lists themselves or from a second
        file.
        """
        if not self.outcome:
            return np.full(len(ids), np.nan)
        if self.outcomes_file:
            table = self.outcomes_file.read(
                self.outcome.name, self.outcome.time, self.id
            )
            (table,) = self._with_known_labels([table])
            *_, recorded_ids = read_ids([*tables, table], str(self.id))
            y, is_absent = self._joined(
                ids, table, recorded_ids=recorded_ids, outcome=self.outcome
            )
        else:
            y = np.concatenate(self._outcomes(tables, self.outcome))
            is_absent = np.concatenate(
                [table.keys(self.outcome.name).isna() for table in tables]
            )
        if not self.others_negative:
            return y
        self.notes.append(
            "Every patient who is due and is absent from the outcomes was taken to be "
            "negative. That assumes that every positive is recorded, also among those "
            "who were cleared."
        )
        return np.where(is_absent, 0.0, y)

    def _rows(self, table: Table) -> pd.DataFrame:
        if not (column := last_added(table, "decision")):
            raise InputError(
                f"{table.source} has no `decision`: give a list made with cut-offs"
            )
        decision = table.required(column).str.lower()
        if (is_odd := ~decision.isin((CLEAR, FLAG, REVIEW))).any():
            raise table.error(
                is_odd.idxmax(), column, "it is not clear, flag or review"
            )
        if not table.has(lists.RULE):
            self.doubts.append(f"nothing shows that these cut-offs made {table.source}")
        elif others := [
            r for r in table.required(lists.RULE).unique() if self.cutoffs.id not in r
        ]:
            raise InputError(
                f"{table.source} was made under {listing(others)}, and these cut-offs "
                f"are {self.cutoffs.id}. New cut-offs start a new history: monitor "
                "each by itself"
            )
        audit, drawn = audit_of(table) if table.has(lists.AUDIT) else (1.0, np.nan)
        if self.audit and table.has(lists.AUDIT) and np.any(audit != self.audit):
            raise InputError(
                f"{table.source} was drawn at another share: leave out --audit"
            )
        level = (
            self._levels(table, self.cutoffs.by, decision) if self.cutoffs.by else None
        )
        p = checked_probabilities(table, decision.rename(column), self.cutoffs)
        if p is None:
            self.doubts.append(
                f"{table.source} has no probabilities to check its decisions by"
            )
        columns = {"by": level, "p": np.nan if p is None else p}
        rows = pd.DataFrame(
            {"decision": decision, "audit": audit, "drawn": drawn, **columns}
        )
        return rows.astype({"drawn": "boolean"})

    def _levels(self, table: Table, by: str, decision: pd.Series) -> pd.Series:
        level = table.knowing(by, self.cutoffs.pairs).text(by)
        is_unseen = self.cutoffs.is_unseen(level, len(level))
        if (is_changed := (decision != REVIEW) & is_unseen).any():
            raise table.error(
                is_changed.idxmax(), by, "no cut-offs decide a patient of this level"
            )
        if n := is_unseen.sum():
            self.notes.append(
                f"{table.source}: {n:,} of a blank or unseen {by} are not watched."
            )
        return level

    def _outcomes(
        self, tables: Sequence[Table], outcome: OutcomeColumn
    ) -> list[pd.Series]:
        named = name_labels(outcome, tables, self.cutoffs.provenance.outcome)
        self.notes += horizon_note(outcome, self.cutoffs.provenance.outcome)
        return [read_outcomes(table, named) for table in tables]

    def _joined(
        self,
        ids: pd.Series,
        table: Table,
        recorded_ids: pd.Series,
        outcome: OutcomeColumn,
    ) -> tuple[Floats, Flags]:
        """Give each listed patient's outcome, and who has no row at all in the second
        file.
        """
        (y,) = self._outcomes([table], outcome)
        recorded = pd.DataFrame({"id": recorded_ids, "y": y})
        known = recorded.dropna().drop_duplicates()
        if (again := known["id"].duplicated()).any():
            raise table.error(
                again.idxmax(), str(self.id), "an earlier row has the other outcome"
            )
        if (is_stray := ~known["id"].isin(ids)).all() and len(known):
            raise InputError(
                f"no {self.id} in {table.source} is in a list: write them alike"
            )
        if is_stray.any():
            self.notes.append(
                f"{is_stray.sum():,} outcomes in {Path(table.source).name} are of no "
                "listed patient, and were left out. The first is in row "
                f"{is_stray.idxmax()}."
            )
        joined = ids.map(known.set_index("id")["y"]).to_numpy(float)
        return joined, ~ids.isin(recorded["id"]).to_numpy()

    def _first_visits(self, rows: pd.DataFrame, cells: pd.DataFrame) -> FirstVisits:
        if self.group or self.id:
            return first_visits(rows, rows["group" if self.group else "id"], cells)
        if cause := repeats(Table("", cells), rows["y"].to_numpy() == 1, cells):
            self.doubts.append(
                f"every row was counted, although {cause}. If those are the same "
                "patients, name their column with --group"
            )
        everyone = np.ones(len(rows), bool)
        return FirstVisits(everyone, everyone, [])
