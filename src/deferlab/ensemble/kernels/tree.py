"""What the two forests share: growing a tree while reading every candidate's prediction
off it.

No tree is stored. The rows to predict ride down the tree as it grows, and a branch that
none of them reaches is never grown. Candidates that differ only in their number of
trees, depth and smallest splittable node are prunings of one forest, so each node
carries a bit per pruning.

Invariant: a pruning's bit is set in a node exactly if that pruning splits all the
node's ancestors. Where the bit would go out, the node is that pruning's leaf, and votes
for the new rows in it.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from deferlab.checks import Floats, Integers
from deferlab.ensemble.kernels.compile import RowNumbers, Singles, step

MAX_PRUNINGS = 63
# scikit-learn takes values this close to be equal.
TIE = np.float32(1e-7)
NO_FEATURE = -1


class Pruning(NamedTuple):
    """The settings by which a candidate's forest is a part of the shared one."""

    n_trees: int
    max_depth: int
    min_samples_split: int


class Node(NamedTuple):
    """Its training rows and its new rows are two ranges of `Forest.rows[depth % 2]`."""

    start: int
    stop: int
    new_start: int
    new_stop: int
    depth: int
    prunings: int
    n_negative: int
    n_positive: int


class Split(NamedTuple):
    """Rows at or below the threshold go left; the counts are of those."""

    feature: int
    threshold: float
    n_negative: int
    n_positive: int


class Forest(NamedTuple):
    """The arrays in which a forest grows, and in which its votes are counted."""

    columns: Singles  # feature x row: the training rows, and then the new rows
    class_weights: Floats
    rows: RowNumbers  # two buffers: a split copies its node from one into the other
    pending: Integers  # a stack of nodes to split
    # The prunings that use a tree, that split at a depth, and that split a node of a
    # size.
    using_tree: Integers
    splitting_depth: Integers
    splitting_size: Integers
    votes: Floats  # pruning x row


def prepare(train: Floats, new: Floats, prunings: list[Pruning]) -> Forest:
    """Allocate a forest for these rows and prunings."""
    n_rows = len(train) + len(new)
    n_trees, max_depth, min_size = np.array(prunings).T
    bits = 1 << np.arange(len(prunings))
    counts = np.arange(len(train) + 1)[:, None]
    return Forest(
        columns=np.ascontiguousarray(np.vstack([train, new]).T, dtype=np.float32),
        class_weights=np.ones(2),
        rows=np.empty((2, n_rows), np.uint32),
        pending=np.empty((len(train) + 2, len(Node._fields)), np.int64),
        using_tree=(np.arange(n_trees.max())[:, None] < n_trees) @ bits,
        splitting_depth=(counts < max_depth) @ bits,
        splitting_size=(counts >= min_size) @ bits,
        votes=np.zeros((len(prunings), n_rows)),
    )


def mean_votes(forest: Forest, n_train: int, prunings: list[Pruning]) -> Floats:
    """Give each pruning's mean vote for each new row."""
    return forest.votes[:, n_train:] / np.array(
        [[pruning.n_trees] for pruning in prunings]
    )


@step
def plant(forest: Forest, tree: int, n_train: int, size: int, n_positive: int) -> int:
    """Start a tree on the first `size` rows, drawn `n_train` times.

    Returns the stack's height.
    """
    n_rows = forest.rows.shape[1]
    for row in range(n_train, n_rows):
        forest.rows[0, row] = row
    prunings = forest.using_tree[tree]
    root = Node(
        start=0,
        stop=size,
        new_start=n_train,
        new_stop=n_rows,
        depth=0,
        prunings=prunings,
        n_negative=n_train - n_positive,
        n_positive=n_positive,
    )
    return _settle(forest, 0, root)


@step
def top(forest: Forest, height: int) -> Node:
    """Read a node from the stack of those that have yet to be split."""
    n = forest.pending[height - 1]
    return Node(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7])


@step
def branch(forest: Forest, height: int, node: Node, split: Split) -> int:
    """Replace `node`, on top of the stack, by its children.

    Returns the stack's height.
    """
    if split.feature == NO_FEATURE:
        _vote(forest, node, node.prunings)
        return height - 1
    middle = _partition(forest, node.depth, node.start, node.stop, split)
    new_middle = _partition(forest, node.depth, node.new_start, node.new_stop, split)
    left = Node(
        start=node.start,
        stop=middle,
        new_start=node.new_start,
        new_stop=new_middle,
        depth=node.depth + 1,
        prunings=node.prunings,
        n_negative=split.n_negative,
        n_positive=split.n_positive,
    )
    right = Node(
        start=middle,
        stop=node.stop,
        new_start=new_middle,
        new_stop=node.new_stop,
        depth=node.depth + 1,
        prunings=node.prunings,
        n_negative=node.n_negative - split.n_negative,
        n_positive=node.n_positive - split.n_positive,
    )
    return _settle(forest, _settle(forest, height - 1, right), left)


@step
def _partition(forest: Forest, depth: int, start: int, stop: int, split: Split) -> int:
    source = forest.rows[depth & 1]
    target = forest.rows[1 - (depth & 1)]
    values = forest.columns[split.feature]
    left = start
    right = stop - 1
    for row in source[start:stop]:
        # Writing to both ends, and advancing one, avoids a branch that cannot be
        # predicted.
        target[np.uint64(left)] = target[np.uint64(right)] = row
        goes_left = values[row] <= split.threshold
        left += goes_left
        right += goes_left - 1
    return left


@step
def _settle(forest: Forest, height: int, node: Node) -> int:
    """Vote for the prunings that end at `node`, and stack it if any go on."""
    if node.new_start == node.new_stop:
        return height
    going_on = 0
    if node.n_negative > 0 and node.n_positive > 0:
        limits = (
            forest.splitting_depth[node.depth]
            & forest.splitting_size[node.stop - node.start]
        )
        going_on = node.prunings & limits
    _vote(forest, node, node.prunings & ~going_on)
    if not going_on:
        return height
    for field, value in enumerate((*node[:5], going_on, *node[6:])):
        forest.pending[height, field] = value
    return height + 1


@step
def _vote(forest: Forest, node: Node, prunings: int) -> None:
    if node.n_positive == 0 or prunings == 0:
        return
    positive = forest.class_weights[1] * node.n_positive
    share = positive / (positive + forest.class_weights[0] * node.n_negative)
    new_rows = forest.rows[node.depth & 1][node.new_start : node.new_stop]
    while prunings:
        votes = forest.votes[trailing_zeros(prunings)]
        for row in new_rows:
            votes[row] += share
        prunings &= prunings - 1
