"""scikit-learn's `ExtraTreesClassifier` for two classes.

A node tries one random threshold for each drawn feature. Features are stored in blocks
of `lanes.WIDTH`, so one pass over the node's rows finds the ranges of a whole block,
and a second counts the rows below all its thresholds.

Invariant: a block's rows of `Blocks.cuts` describe the current node exactly if its
`cut_at` is that node's number. A block is cut when the node first draws one of its
features.
"""

from typing import NamedTuple

import numpy as np

from deferlab.checks import Floats, Integers
from deferlab.ensemble.kernels import lanes, rng, tree
from deferlab.ensemble.kernels.compile import RowNumbers, Singles, kernel, step
from deferlab.ensemble.kernels.lanes import WIDTH, Lanes, repeat
from deferlab.ensemble.kernels.tree import NO_FEATURE, TIE, Forest, Node, Pruning, Split

THRESHOLD, LEFT, LEFT_POSITIVE, MERIT = range(4)


class Blocks(NamedTuple):
    """The training rows, with their features in blocks as wide as a vector."""

    values: Singles  # block x row x lane
    label: Singles
    cuts: Singles  # block x (THRESHOLD ... MERIT) x lane
    cut_at: Integers


def predict(
    train: Floats,
    label: Integers,
    new: Floats,
    prunings: list[Pruning],
    max_features: int,
    balanced: bool,
    seed: int,
) -> Floats:
    """Give the positive class's probability for each pruning and new row."""
    n_train, n_features = train.shape
    forest = tree.prepare(train, new, prunings)
    if balanced:
        forest.class_weights[:] = 1 / np.bincount(label)
    padded = np.pad(train, [(0, 0), (0, -n_features % WIDTH)]).reshape(
        n_train, -1, WIDTH
    )
    n_blocks = padded.shape[1]
    blocks = Blocks(
        values=np.ascontiguousarray(padded.transpose(1, 0, 2), dtype=np.float32),
        label=label.astype(np.float32),
        cuts=np.zeros((n_blocks, 4, WIDTH), np.float32),
        cut_at=np.zeros(n_blocks, np.int64),
    )
    features = np.arange(n_features, dtype=np.uint32)
    _grow(forest, blocks, int(label.sum()), features, max_features, rng.seeded(seed))
    return tree.mean_votes(forest, n_train, prunings)


@kernel
def _grow(
    forest: Forest,
    blocks: Blocks,
    n_positive: int,
    features: RowNumbers,
    max_features: int,
    state: rng.State,
) -> None:
    n_train = len(blocks.label)
    node_number = 0
    for index in range(len(forest.using_tree)):
        for row in range(n_train):
            forest.rows[0, row] = row
        height = tree.plant(forest, index, n_train, n_train, n_positive)
        while height:
            node = tree.top(forest, height)
            node_number += 1
            split = _best_split(
                forest, node, node_number, blocks, features, max_features, state
            )
            height = tree.branch(forest, height, node, split)


@step
def _best_split(
    forest: Forest,
    node: Node,
    node_number: int,
    blocks: Blocks,
    features: RowNumbers,
    max_features: int,
    state: rng.State,
) -> Split:
    best_feature = NO_FEATURE
    best_merit = np.float32(0)
    for n_drawn in range(len(features)):
        # Like scikit-learn, draw past max_features only while all have been constant.
        if n_drawn >= max_features and best_feature != NO_FEATURE:
            break
        feature = rng.draw_without_replacement(state, features, n_drawn)
        block, lane = _place(feature)
        if blocks.cut_at[block] != node_number:
            blocks.cut_at[block] = node_number
            _cut(
                forest,
                node,
                blocks.values[block],
                blocks.label,
                blocks.cuts[block],
                state,
            )
        merit = blocks.cuts[block, MERIT, lane]
        best_feature = feature if merit > best_merit else best_feature
        best_merit = merit if merit > best_merit else best_merit
    if best_feature == NO_FEATURE:
        return Split(NO_FEATURE, 0.0, 0, 0)
    block, lane = _place(best_feature)
    cut = blocks.cuts[block, :, lane]
    left = int(cut[LEFT])
    positive = int(cut[LEFT_POSITIVE])
    return Split(best_feature, np.float64(cut[THRESHOLD]), left - positive, positive)


@step
def _place(feature: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(feature) // np.uint64(WIDTH), np.uint64(feature) % np.uint64(WIDTH)


@step
def _cut(
    forest: Forest,
    node: Node,
    values: Singles,
    label: Singles,
    cuts: Singles,
    state: rng.State,
) -> None:
    """Draw a threshold within each feature's range, and count the rows at or
    below it.
    """
    rows = forest.rows[node.depth & 1][node.start : node.stop]
    low = repeat(np.inf)
    high = repeat(-np.inf)
    for row in rows:
        low = lanes.minimum(low, lanes.load(values, row))
        high = lanes.maximum(high, lanes.load(values, row))
    offset = lanes.uniform(rng.bits(state)) * (high - low)
    # A threshold that rounds up to the top of the range would send every row left.
    threshold = low + offset * (repeat(1.0) - (high <= low + offset))

    left = positive = repeat(0.0)
    for row in rows:
        goes_left = lanes.load(values, row) <= threshold
        left = left + goes_left
        positive = positive + goes_left * repeat(label[row])
    lanes.store(cuts, THRESHOLD, threshold)
    lanes.store(cuts, LEFT, left)
    lanes.store(cuts, LEFT_POSITIVE, positive)
    is_constant = high <= low + repeat(TIE)
    lanes.store(
        cuts, MERIT, _merit(forest, node, left - positive, positive, is_constant)
    )


@step
def _merit(
    forest: Forest, node: Node, negative: Lanes, positive: Lanes, is_constant: Lanes
) -> Lanes:
    """Rises with the fall in weighted Gini impurity, and is above 0 unless the feature
    is constant.

    `negative` and `positive` count the rows on the left.
    """
    n_negative = repeat(node.n_negative)
    n_positive = repeat(node.n_positive)
    negative_weight = repeat(forest.class_weights[0])
    positive_weight = repeat(forest.class_weights[1])
    left = negative_weight * negative + positive_weight * positive
    right = negative_weight * (n_negative - negative) + positive_weight * (
        n_positive - positive
    )
    contrast = positive * n_negative - negative * n_positive
    gain = contrast * contrast / (left * right + is_constant)
    return (gain + repeat(1e-30)) * (repeat(1.0) - is_constant)
