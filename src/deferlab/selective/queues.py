"""One queue, and how many of each cell's patients a quota defers from it.

Counts are expectations over a random tie-break: a tied group that a quota cuts is
deferred fractionally. So a cell's deferred count is piecewise linear in the quota, with
a knot at each tied group's start, and nothing depends on the order of the rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deferlab.checks import Floats, Integers


class Spans(NamedTuple):
    """For each tied group of a cell: its patients, and its first and last quota."""

    patients: Integers
    first: Integers
    last: Integers


class CellRows(NamedTuple):
    """The patients of a queue who are counted together, such as one class's errors."""

    rows: Integers  # in order of deferral
    groups: Integers  # the tied groups in which it has rows
    # For each group, and for the end: its rows in earlier groups.
    before: NDArray[np.int32]


class _Cut(NamedTuple):
    """The tied group that each quota cuts, and the quotas at which it starts and
    stops.
    """

    group: Integers
    start: Integers
    stop: Integers


class Queue:
    """Patients in order of deferral. Those of one `group` have equal scores."""

    def __init__(self, rows: Integers, group: Integers, cell: Integers) -> None:
        order = group.argsort(kind="stable")
        self.rows = rows[order]
        self.group = group[order]
        cell = cell[order]
        knots = np.arange(group.max() + 2)
        self.starts = np.searchsorted(self.group, knots)
        self.cells = {}
        for value in np.unique(cell).tolist():
            before = np.searchsorted(self.group[cell == value], knots).astype(np.int32)
            groups = np.flatnonzero(np.diff(before))
            self.cells[value] = CellRows(self.rows[cell == value], groups, before)


class WeightedQueue:
    """A queue under resamples, which are the first axis of every array."""

    def __init__(self, queue: Queue, weights: Integers, n_cells: int) -> None:
        self.cells = queue.cells
        self._n_cells = n_cells
        self._knots = _running_sum(weights.take(queue.rows, axis=1)).take(
            queue.starts, axis=1
        )
        self._sums = {
            k: _running_sum(weights.take(c.rows, axis=1)) for k, c in self.cells.items()
        }
        self.size = self._knots[:, -1]

    def kept(self, quota: NDArray[Any]) -> Floats:
        """Count the kept as cell x resample x point. `quota` is resample x point."""
        group, start, stop = self._locate(quota)
        share = (quota - start) / np.maximum(stop - start, 1)
        kept = np.zeros((self._n_cells, *quota.shape))
        for value, cell in self.cells.items():
            sums = self._sums[value]
            low = _pick(sums, cell.before[group])
            high = _pick(sums, cell.before[group + 1])
            kept[value] = sums[:, -1:] - high + (1 - share) * (high - low)
        return kept

    def spans(self, cell: int) -> Spans:
        """Give the span of quotas over which each tied group of a cell is deferred."""
        groups = self.cells[cell].groups
        count = self._deferred_at(cell, groups + 1) - self._deferred_at(cell, groups)
        return Spans(
            count,
            self._knots.take(groups, axis=1),
            self._knots.take(groups + 1, axis=1),
        )

    def deferred_alongside(self, cell: int, other: int) -> Floats:
        """Give a cell's mean deferred count over each tied group of another cell."""
        groups = self.cells[other].groups
        return (
            self._deferred_at(cell, groups) + self._deferred_at(cell, groups + 1)
        ) / 2

    def deferred_between(self, cell: int, first: Floats, last: Floats) -> Floats:
        """Give a cell's mean deferred count over the quotas from `first` to `last`."""
        deferred = self._sums[cell].take(self.cells[cell].before, axis=1)
        twice_area = _running_sum(
            np.diff(self._knots) * (deferred[:, 1:] + deferred[:, :-1])
        )

        def integral(quota: Floats) -> Floats:
            group, start, stop = self._locate(quota)
            low = _pick(deferred, group)
            into = quota - start
            slope = (_pick(deferred, group + 1) - low) / np.maximum(stop - start, 1)
            return _pick(twice_area, group) / 2 + into * (low + slope * into / 2)

        return (integral(last) - integral(first)) / np.where(
            last > first, last - first, 1
        )

    def _deferred_at(self, cell: int, knots: Integers) -> Integers:
        return self._sums[cell].take(self.cells[cell].before[knots], axis=1)

    def _locate(self, quota: NDArray[Any]) -> _Cut:
        found = np.empty(quota.shape, np.int64)
        for resample, whole in enumerate(quota.astype(np.int64)):
            found[resample] = self._knots[resample, 1:-1].searchsorted(
                whole, side="right"
            )
        return _Cut(found, _pick(self._knots, found), _pick(self._knots, found + 1))


def _running_sum(values: Integers) -> Integers:
    sums = np.empty((len(values), values.shape[1] + 1), np.int64)
    sums[:, 0] = 0
    np.cumsum(values, axis=1, out=sums[:, 1:])
    return sums


def _pick(values: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    """Do as `np.take_along_axis` on the last axis, at a third of its cost."""
    return values.take(columns + np.arange(0, values.size, values.shape[1])[:, None])
