"""Telling when rows are the same patients', and when they are alike only by chance.

With a few binary features every patient has a twin, so a match alone proves nothing.
"""

import base64
import hashlib
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from deferlab.checks import Flags, Floats, Integers

Hashes = NDArray[np.uint64]

# Of more rows than this, only one digest of them all is kept.
MAX_KNOWN_ROWS = 100_000
# Matches count if chance would give so many less often than this.
_BY_CHANCE = 0.001
# Fewer distinct rows could all occur an even number of times by chance.
_FEWEST_DISTINCT = 12
_FEWEST_COPIES = 5
_LEAST_SHARE_COPIED = 0.02
# The share of the repeated rows whose outcome may differ, if they are copies.
_MOST_DISAGREEING = 0.05


def row_hashes(values: NDArray[Any] | pd.DataFrame) -> Hashes:
    """Hash each row's values."""
    return pd.util.hash_pandas_object(pd.DataFrame(values), index=False).to_numpy()


def short_digest(*parts: bytes | NDArray[Any]) -> str:
    """Make an ID that is short enough to read out."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(
            part if isinstance(part, bytes) else np.ascontiguousarray(part).data
        )
    return digest.hexdigest()[:12]


def order_by_content(
    content: Hashes, patient: Integers, *, ties: Hashes | None, seed: int
) -> tuple[NDArray[np.intp], np.random.Generator]:
    """Sort the patients by their rows' content, and give a generator that all the rows
    seed.

    Draws in that order do not depend on the order of the file. A row's own hash, or a
    fixed seed, would give like patients the same draw in every cohort.
    """
    sums = np.zeros((patient.max() + 1, 2), np.uint64)
    ties = np.zeros_like(content) if ties is None else ties
    np.add.at(sums, patient, np.column_stack([ties, content]))
    order = np.lexsort(sums.T)
    return order, np.random.default_rng([seed, int(short_digest(sums[order, 1]), 16)])


def copied_rows(features: pd.DataFrame, label: Integers) -> int:
    """Count the rows that repeat an earlier one, or give 0 if chance explains them.

    Different patients who look alike sometimes differ in their outcome, and copies
    never do.
    """
    looks = row_hashes(features)
    counts = pd.DataFrame({"looks": looks, "label": label}).value_counts().to_numpy()
    copies = len(looks) - len(counts)
    # Every row is there twice, say, however little tells the rows apart.
    if len(counts) >= _FEWEST_DISTINCT and np.gcd.reduce(counts) > 1:
        return copies
    expected = len(looks) * min(1, len(looks) * _chance_of_a_match(features))
    if copies < max(_FEWEST_COPIES, _LEAST_SHARE_COPIED * len(looks), 2 * expected):
        return 0
    n_disagreeing = len(counts) - len(np.unique(looks))
    return copies if n_disagreeing <= _MOST_DISAGREEING * (counts > 1).sum() else 0


@dataclass(frozen=True)
class KnownRows:
    """Digests of some rows, by which they can be found in another file."""

    digest: str
    # The chance that a new patient has the values of any of them, and of a given one.
    chance_of_any: float
    chance_of_one: float
    # A hash of each row's values, and of its ID if it has one, in base 64.
    values: str = ""
    ids: str = ""

    @classmethod
    def of(
        cls,
        values: Floats,
        ids: pd.Series | None = None,
        groups: Integers | None = None,
    ) -> Self:
        """Take the digests of some rows, and of their IDs if they have any."""
        hashes = _value_hashes(values)
        # A patient's own repeated rows say nothing about chance.
        patient = np.arange(len(hashes)) if groups is None else groups
        pairs = pd.DataFrame({"row": hashes, "patient": patient})
        distinct = pairs.drop_duplicates()["row"]
        of_one = max(
            _chance_of_a_match(pd.DataFrame(values)), _share_of_equal_pairs(distinct)
        )
        of_any = max(
            min(1, len(hashes) * of_one), distinct.duplicated(keep=False).mean()
        )
        known = cls(short_digest(np.sort(hashes)), float(of_any), float(of_one))
        if len(hashes) > MAX_KNOWN_ROWS:
            return known
        if ids is None:
            return replace(known, values=_packed(np.sort(hashes)))
        names = row_hashes(ids.to_frame())
        order = np.lexsort((names, hashes))
        return replace(known, values=_packed(hashes[order]), ids=_packed(names[order]))

    def among(self, values: Floats, ids: pd.Series | None = None) -> Flags:
        """Mark the known ones among these rows, unless chance explains the matches."""
        hashes = _value_hashes(values)
        known = _unpacked(self.values)
        if short_digest(np.sort(hashes)) == self.digest:
            return np.ones(len(hashes), bool)
        if ids is not None and self.ids:
            names = row_hashes(ids.to_frame())
            known_names = _unpacked(self.ids)
            # The ID is not enough, since each month's file may number its patients from
            # 1.
            found = np.isin(hashes ^ names, known ^ known_names)
            if _are_too_many(
                found[np.isin(names, known_names)], self.chance_of_one, len(known)
            ):
                return found
        found = np.isin(hashes, known)
        if not _are_too_many(found, self.chance_of_any, len(known)):
            return np.zeros(len(hashes), bool)
        if self.chance_of_any < _BY_CHANCE:
            return found
        # Any further rows with the same values may be other patients'.
        times_known = known.searchsorted(hashes, "right") - known.searchsorted(hashes)
        return pd.Series(hashes).groupby(hashes).cumcount().to_numpy() < times_known


def _value_hashes(values: Floats) -> Hashes:
    """Hash rows in single precision, so that saving a file changes no hash."""
    with np.errstate(over="ignore"):
        return row_hashes(
            np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float32)
        )


def _chance_of_a_match(columns: pd.DataFrame) -> float:
    """Give the chance that two patients agree in all of some independent columns."""
    # One more pair is counted, since a tie that has not been seen is not impossible.
    unseen = 2 / max(2, len(columns) * (len(columns) - 1))
    chances = [
        min(1, _share_of_equal_pairs(column) + unseen) for _, column in columns.items()
    ]
    return float(np.prod(chances))


def _share_of_equal_pairs(column: pd.Series) -> float:
    counts = column.value_counts(dropna=False).to_numpy()
    n = len(column)
    return float((counts * (counts - 1)).sum() / max(1, n * (n - 1)))


def _are_too_many(matches: Flags, chance: float, n_known: int) -> bool:
    if not matches.any():
        return False
    # The chance is itself an estimate, and new patients may be more alike than the
    # known ones.
    generous = min(1, chance * (2 - chance) + 4 * np.sqrt(chance / n_known))
    return bool(bdtrc(matches.sum() - 1, len(matches), generous) < _BY_CHANCE)


def _packed(hashes: Hashes) -> str:
    return base64.b64encode(hashes.astype("<u8").tobytes()).decode()


def _unpacked(text: str) -> Hashes:
    return np.frombuffer(base64.b64decode(text), "<u8")
