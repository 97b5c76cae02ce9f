"""Some lists as one table of patients, with a sentence for all that was left out or assumed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from deferlab.errors import InputError, listing
from deferlab.files.dates import read_dates
from deferlab.files.outcomes import OutcomeColumn
from deferlab.files.patients import repeats
from deferlab.files.reading import Source
from deferlab.files.table import Table
from deferlab.rows import row_hashes
from deferlab.selective.cutoffs import CLEAR, FLAG, REVIEW, Cutoffs
from deferlab.triage import lists
from deferlab.triage.list_reading import audit_of, last_added
from deferlab.triage.rule_outcome import horizon_note, name_labels, read_outcomes


@dataclass
class Lists:
    sources: Sequence[Source]
    cutoffs: Cutoffs
    outcome: OutcomeColumn | None
    outcomes_file: Source | None
    date: str | None
    id: str | None
    group: str | None
    audit: float | None
    notes: list[str] = field(default_factory=list)
    # What the promise about false alarms would need, and is not known to hold.
    doubts: list[str] = field(default_factory=list)

    def read(self) -> pd.DataFrame:
        """The columns `decision`, `y`, `batch`, `by`, `audit` and `drawn`."""
        own = self.outcome.name if self.outcome and not self.outcomes_file else None
        named = own, self.date, self.id, self.group, self.cutoffs.by
        tables = [source.read(*named) for source in self.sources]
        self.notes += dict.fromkeys(note for table in tables for note in table.notes)
        numbered = (self._rows(table).assign(batch=k) for k, table in enumerate(tables, 1))
        rows = pd.concat(numbered, ignore_index=True).assign(y=np.nan)
        if self.date:
            days, notes = read_dates(tables, self.date)
            rows["batch"], self.notes = np.concatenate(days), self.notes + notes
        elif len(tables) > 1:
            names = ", ".join(source.file.name for source in self.sources)
            self.notes.append(f"With no --date, the lists were taken in this order: {names}.")
        if self.outcome and self.outcomes_file:
            rows["y"] = self._joined(rows["id"], self.outcomes_file, self.outcome)
        elif self.outcome:
            rows["y"] = np.concatenate(self._outcomes(tables, self.outcome))
        if self.audit and (is_unmarked := rows["drawn"].isna()).any():
            rows.loc[is_unmarked, "audit"] = self.audit
            rows.loc[is_unmarked, "drawn"] = rows["y"].notna()
            self.doubts.append(
                f"a list has no {lists.AUDIT}, so those of its cleared who have an outcome were "
                "taken to have been drawn at random, beforehand"
            )
        rows["drawn"] = rows["drawn"].fillna(True)
        others = (table.cells.drop(columns=table.find_all(own) if own else []) for table in tables)
        cells = pd.concat([each.loc[:, ~each.columns.duplicated()] for each in others])
        return self._first_visits(rows, cells.reset_index(drop=True))

    def _rows(self, table: Table) -> pd.DataFrame:
        if not (column := last_added(table, "decision")):
            raise InputError(f"{table.source} has no `decision`: give a list made with cut-offs")
        decision = table.required(column).str.lower()
        if (is_odd := ~decision.isin((CLEAR, FLAG, REVIEW))).any():
            raise table.error(is_odd.idxmax(), column, "it is not clear, flag or review")
        if not table.has(lists.RULE):
            self.doubts.append(f"nothing shows that these cut-offs made {table.source}")
        elif others := [r for r in table.required(lists.RULE).unique() if self.cutoffs.id not in r]:
            raise InputError(
                f"{table.source} was made under {listing(others)}, and these cut-offs are "
                f"{self.cutoffs.id}. New cut-offs start a new history: monitor each by itself"
            )
        audit, drawn = audit_of(table) if table.has(lists.AUDIT) else (1.0, np.nan)
        if self.audit and table.has(lists.AUDIT) and np.any(audit != self.audit):
            raise InputError(f"{table.source} was drawn at another share: leave out --audit")
        columns = {
            "by": self._levels(table, self.cutoffs.by, decision) if self.cutoffs.by else None,
            "id": _ids(table, self.id) if self.id else None,
            "group": _ids(table, self.group) if self.group else None,
        }
        rows = pd.DataFrame({"decision": decision, "audit": audit, "drawn": drawn, **columns})
        return rows.astype({"drawn": "boolean"})

    def _levels(self, table: Table, by: str, decision: pd.Series) -> pd.Series:
        level = table.text(by)
        is_unseen = self.cutoffs.is_unseen(level, len(level))
        if (is_changed := (decision != REVIEW) & is_unseen).any():
            raise table.error(is_changed.idxmax(), by, "no cut-offs decide a patient of this level")
        if n := is_unseen.sum():
            self.notes.append(f"{table.source}: {n:,} of a blank or unseen {by} are not watched.")
        return level

    def _outcomes(self, tables: Sequence[Table], outcome: OutcomeColumn) -> list[pd.Series]:
        named = name_labels(outcome, tables, self.cutoffs.outcome)
        self.notes += horizon_note(outcome, self.cutoffs.outcome)
        return [read_outcomes(table, named) for table in tables]

    def _joined(self, ids: pd.Series, source: Source, outcome: OutcomeColumn) -> pd.Series:
        table = source.read(outcome.name, self.id)
        (y,) = self._outcomes([table], outcome)
        known = pd.DataFrame({"id": _ids(table, str(self.id)), "y": y}).dropna().drop_duplicates()
        if (again := known["id"].duplicated()).any():
            raise table.error(again.idxmax(), str(self.id), "an earlier row has the other outcome")
        if (is_stray := ~known["id"].isin(ids)).all() and len(known):
            raise InputError(f"no {self.id} in {table.source} is in a list: write them alike")
        if is_stray.any():
            self.notes.append(
                f"{is_stray.sum():,} outcomes in {source.file.name} are of no listed patient, and "
                f"were left out. The first is in row {is_stray.idxmax()}."
            )
        return ids.map(known.set_index("id")["y"]).astype(float)

    def _first_visits(self, rows: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
        """`cells` has the lists' own columns, but for the outcome."""
        patient = "group" if self.group else "id"
        if not (self.group or self.id):
            if cause := repeats(Table("", cells), rows["y"].to_numpy() == 1, cells):
                self.doubts.append(f"every row was counted, for want of --id, although {cause}")
            return rows
        if not (is_repeated := rows[patient].duplicated(keep=False)).any():
            return rows
        # Within a batch the content chooses, so that neither the order nor the outcome does.
        several = rows[is_repeated].assign(content=row_hashes(cells[is_repeated].astype(str)))
        is_later = several.sort_values(["batch", "content", "y"])[patient].duplicated()
        self.notes.append(
            f"{(~is_later).sum():,} patients appear more than once, and {is_later.sum():,} later "
            "rows were left out. So this is about first visits."
        )
        return rows.drop(is_later.index[is_later])


def _ids(table: Table, column: str) -> pd.Series:
    table.refuse_errors(column)
    return table.required(column).str.lower().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
