"""A rule that clears the low risks, flags the high ones, and has the rest reviewed.

`umbrella` sets the cut-offs, and `cutoffs_record` is their stored form.
"""

# So that `help` shows ArrayLike by its name.
from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deferlab import checks
from deferlab.checks import Flags, Floats
from deferlab.errors import InputError
from deferlab.predictions import Predictions
from deferlab.selective.cutoffs_parts import (
    CLEAR,
    FLAG,
    REVIEW,
    Basis,
    Provenance,
    Request,
)
from deferlab.selective.cutoffs_record import StoredCutoffs
from deferlab.selective.levels import rows_of_levels, subgroup_column
from deferlab.selective.origin import Origin
from deferlab.selective.verdicts import why_refused
from deferlab.storage import PathLike

# A score's last digits differ alone and in a batch, or once it is saved in single
# precision.
RELATIVE_TIE = 1e-6
# A column of a list, and a score: why the model does not know a patient, or the empty
# text.
UNFAMILIAR = "deferlab_unfamiliar"
# All that format version 1 and an old pickle can say of their origin.
_ONLY_POOLED = Origin(is_pooled=True)


@dataclass(frozen=True)
class Pair:
    """Clear below `low`, and flag above `high`.

    With None, no one is decided that way.
    """

    low: float | None
    high: float | None
    asked: Request = field(default_factory=Request)
    basis: Basis = field(default_factory=Basis)

    def compare(self, p: Floats) -> NDArray[np.str_]:
        """Give the decision for each probability. A tie with a cut-off is reviewed."""
        low = -np.inf if self.low is None else self.low * (1 - RELATIVE_TIE)
        high = np.inf if self.high is None else self.high * (1 + RELATIVE_TIE)
        return np.select([p < low, p > high], [CLEAR, FLAG], REVIEW)


class Level(NamedTuple):
    """A subgroup that has its own cut-offs, and which rows are of it."""

    name: str
    pair: Pair
    rows: Flags


@dataclass(frozen=True)
class Cutoffs(Pair):
    """A rule: one pair of cut-offs for everyone, or a pair for each subgroup.

    `find_cutoffs` and `load_cutoffs` give one.

    Attributes
    ----------
    low, high : float or None
        Patients below `low` are cleared, and those above `high` are flagged. None
        means that no one is.
    by : str or None
        A column of subgroups. Each then has its own `low` and `high`, in `levels`.
    levels : dict or None
        The pair of each subgroup, by its name.
    """

    by: str | None = None
    levels: dict[str, Pair] | None = None
    # How many levels had too few patients to get a pair.
    small_levels: int | None = None
    provenance: Provenance = field(default_factory=Provenance)

    def decide(self, p: ArrayLike, by: ArrayLike | None = None) -> NDArray[np.str_]:
        """Decide for each patient. A tie with a cut-off is reviewed.

        Parameters
        ----------
        p : array
            Probabilities of the positive class.
        by : array, default=None
            Each patient's level, which cut-offs by subgroup need. A patient whose level
            is blank or unseen is reviewed.

        Returns
        -------
        ndarray of str
            `clear`, `flag` or `review`.

        Raises
        ------
        InputError
            If `p` does not hold one probability for each patient, or if the rule broke
            a limit on the external patients.
        """
        self.refuse_if_broken()
        p = checks.probabilities(p)
        if p.ndim > 1 and p.size != len(p):
            raise InputError(
                f"p has shape {p.shape}: give only the positive class's probability, "
                "such as predict_proba(X)[:, 1]"
            )
        return self.decide_by_risk(p, by)

    def patients_needed(self, limit: float) -> int:
        """Count the fewest patients of a class from whom a cut-off can be set.

        This is the least n with (1 - limit)^n <= risk.

        Parameters
        ----------
        limit : float
            The largest share of that class that may be decided wrongly.

        Returns
        -------
        int
            With subgroups, so many are needed in each.
        """
        n_levels = len(self.pairs) + (self.small_levels or 0)
        return math.ceil(math.log(self.asked.risk / n_levels) / math.log1p(-limit))

    def save(self, path: PathLike) -> None:
        """Write the cut-offs, for `load_cutoffs` and for the commands' `--cutoffs`.

        Parameters
        ----------
        path : path
            The JSON file to write. A file there with other content is kept under
            another name, which a warning gives.
        """
        source = str(self.provenance.origin or "Python")
        if earlier := self.as_stored().write(Path(path).expanduser(), source=source):
            warnings.warn(
                f"The file that was there is kept as {earlier}.", stacklevel=2
            )

    @property
    def id(self) -> str:
        """A digest of all that their promise rests on."""
        return self.as_stored().id

    @property
    def pairs(self) -> Mapping[str, Pair]:
        """Each level's cut-offs. Without levels, the one pair has no name."""
        return self.levels or {"": self}

    @property
    def can_clear(self) -> bool:
        """Whether some level has a lower cut-off."""
        return any(pair.low is not None for pair in self.pairs.values())

    @property
    def can_flag(self) -> bool:
        """Whether some level has an upper cut-off."""
        return any(pair.high is not None for pair in self.pairs.values())

    @property
    def is_broken(self) -> bool:
        """Whether the external patients broke one of the limits."""
        return bool(self.provenance.broken_limits)

    def refuse_if_broken(self) -> None:
        """Refuse cut-offs that are known not to keep their limits."""
        if self.is_broken:
            raise InputError(why_refused(self.provenance.broken_limits))

    def decide_cases(self, cases: Predictions) -> NDArray[np.str_]:
        """Give what the rule would decide, to assess it.

        The unfamiliar are not cleared.
        """
        decision = self.decide_by_risk(cases.p, self.levels_among(cases))
        if UNFAMILIAR not in cases.scores:
            return decision
        return review_unfamiliar(decision, cases.scores[UNFAMILIAR].astype(bool))

    def decide_by_risk(self, p: Floats, by: ArrayLike | None) -> NDArray[np.str_]:
        """Compare checked probabilities with the cut-offs, even if those are broken."""
        if not self.levels:
            return self.compare(p)
        decision = np.full(len(p), REVIEW)
        for _, pair, rows in self.by_level(by, len(p)):
            decision[rows] = pair.compare(p[rows]).ravel()
        return decision

    def by_level(self, by: ArrayLike | None, n_rows: int) -> Iterator[Level]:
        """Yield each level, among rows whose levels are `by`."""
        if not self.levels:
            yield Level("", self, np.ones(n_rows, bool))
            return
        if by is None:
            raise InputError(
                f"these cut-offs differ by {self.by}: give each patient's level"
            )
        found = rows_of_levels(
            list(self.levels), by, n_rows=n_rows, column=str(self.by)
        )
        for name, pair in self.levels.items():
            yield Level(name, pair, found[name])

    def is_unseen(self, by: ArrayLike | None, n_rows: int) -> Flags:
        """Mark the rows whose level has no cut-offs."""
        return ~np.any([level.rows for level in self.by_level(by, n_rows)], axis=0)

    def column_among(self, cases: Predictions) -> str | None:
        """Give the name that the column `by` has among the cases' subgroups, if any."""
        return self.by and subgroup_column(self.by, cases.subgroups)

    def levels_among(self, cases: Predictions) -> NDArray[Any] | None:
        """Give each case's level in the column `by`, if the cases have it."""
        return cases.subgroups.get(self.column_among(cases) or "")

    def with_shares(
        self,
        p: Floats,
        by: ArrayLike | None = None,
        *,
        is_unfamiliar: Flags | None = None,
    ) -> Self:
        """Record the shares of these rows that get each decision, also in each
        level.
        """
        decision = self.decide(p, by)
        if is_unfamiliar is not None:
            decision = review_unfamiliar(decision, is_unfamiliar)
        levels = None
        if self.levels:
            levels = {
                name: replace(pair, basis=pair.basis.with_shares(decision[rows]))
                for name, pair, rows in self.by_level(by, len(p))
            }
        return replace(self, basis=self.basis.with_shares(decision), levels=levels)

    def with_provenance(self, **changes: Any) -> Self:
        """Give a copy in which some fields of `provenance` are changed."""
        return replace(self, provenance=replace(self.provenance, **changes))

    def as_stored(self) -> StoredCutoffs:
        """Give the flat form in which they are stored."""
        levels = None
        if self.levels is not None:
            levels = {name: _flat(pair) for name, pair in self.levels.items()}
        stored = replace(
            _flat(self),
            by=self.by,
            levels=levels,
            small_levels=self.small_levels,
            approximate=self.provenance.is_pooled,
            **vars(self.provenance),
        )
        return replace(stored, origin=None) if stored.origin == _ONLY_POOLED else stored

    @classmethod
    def from_stored(cls, stored: StoredCutoffs) -> Self:
        """Build cut-offs from the flat form of any release."""
        if stored.approximate and not stored.origin:
            stored = replace(stored, origin=_ONLY_POOLED)
        levels = None
        if stored.levels is not None:
            levels = {name: _pair(each) for name, each in stored.levels.items()}
        return cls(
            **vars(_pair(stored)),
            by=stored.by,
            levels=levels,
            small_levels=stored.small_levels,
            provenance=_part(Provenance, stored),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A classifier that was pickled before release 0.3.0 holds the flat form.
        if "provenance" not in state:
            state = vars(self.from_stored(StoredCutoffs(**state)))
        vars(self).update(state)


def review_unfamiliar(
    decision: NDArray[np.str_], is_unfamiliar: Flags
) -> NDArray[np.str_]:
    """Review the patients who would be cleared by a model that does not know them."""
    return np.where(is_unfamiliar & (decision == CLEAR), REVIEW, decision)


def _flat(pair: Pair) -> StoredCutoffs:
    return StoredCutoffs(
        low=pair.low, high=pair.high, **vars(pair.asked), **vars(pair.basis)
    )


def _pair(stored: StoredCutoffs) -> Pair:
    return Pair(
        stored.low,
        stored.high,
        asked=_part(Request, stored),
        basis=_part(Basis, stored),
    )


def _part(kind: Any, stored: StoredCutoffs) -> Any:
    """Pick the fields of one of the parts out of the flat form."""
    return kind(**{each.name: getattr(stored, each.name) for each in fields(kind)})
