"""scikit-learn's `RandomForestClassifier` for two classes.

Each feature is sorted once for the whole forest. A node then orders its rows by their
ranks, which are small distinct integers, with no comparison sort.

Invariant: `Ranks.marks` is all zeros between one ordering and the next.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from deferlab.checks import Floats, Integers
from deferlab.ensemble.kernels import lanes, rng, tree
from deferlab.ensemble.kernels.compile import RowNumbers, Singles, kernel, step
from deferlab.ensemble.kernels.tree import NO_FEATURE, TIE, Forest, Node, Pruning, Split


class Ranks(NamedTuple):
    """The rows in order of each feature, which all trees share."""

    of_row: RowNumbers  # feature x row
    marks: NDArray[np.uint64]  # one bit per rank
    before: NDArray[np.uint64]  # word of marks: how many are set in earlier words
    few: Singles  # lanes, for a small node's ranks
    ordered: RowNumbers  # the node's rows, in one feature's order


class DrawnRows(NamedTuple):
    """One tree's bootstrap sample."""

    label: Integers
    by_class: RowNumbers  # the negative rows, and then the positive ones
    n_negative: int
    resample: bool
    positive_chance: float
    balance_each_tree: bool
    draws: Floats  # row x class: how often the tree drew it


def predict(
    train: Floats,
    label: Integers,
    new: Floats,
    prunings: list[Pruning],
    max_features: int,
    class_weight: str | None,
    resample: bool,
    seed: int,
) -> Floats:
    """Give the positive class's probability for each pruning and new row."""
    n_train, n_features = train.shape
    forest = tree.prepare(train, new, prunings)
    # No threshold falls between equal values, so their order does not matter.
    to_row = forest.columns[:, :n_train].argsort(axis=1)
    of_row = np.empty(to_row.shape, np.uint32)
    np.put_along_axis(of_row, to_row, np.arange(n_train), axis=1)
    ranks = Ranks(
        of_row=of_row,
        marks=np.zeros(n_train // 64 + 1, np.uint64),
        before=np.empty(n_train // 64 + 1, np.uint64),
        few=np.zeros((1, lanes.WIDTH), np.float32),
        ordered=np.empty(n_train, np.uint32),
    )
    # With a bootstrap, scikit-learn spends "balanced" on the draw, not on the impurity.
    balance_the_draw = resample and class_weight == "balanced"
    bootstrap = DrawnRows(
        label=label,
        by_class=label.argsort(kind="stable").astype(np.uint32),
        n_negative=int(n_train - label.sum()),
        resample=resample,
        positive_chance=0.5 if balance_the_draw else float(label.mean()),
        balance_each_tree=class_weight is not None and not balance_the_draw,
        draws=np.empty((n_train, 2)),
    )
    features = np.arange(n_features, dtype=np.uint32)
    _grow(forest, ranks, bootstrap, features, max_features, rng.seeded(seed))
    return tree.mean_votes(forest, n_train, prunings)


@kernel
def _grow(
    forest: Forest,
    ranks: Ranks,
    bootstrap: DrawnRows,
    features: RowNumbers,
    max_features: int,
    state: rng.State,
) -> None:
    for index in range(len(forest.using_tree)):
        size, n_positive = _draw_rows(forest, bootstrap, state)
        height = tree.plant(forest, index, len(bootstrap.label), size, n_positive)
        while height:
            node = tree.top(forest, height)
            rows = forest.rows[node.depth & 1][node.start : node.stop]
            ordered = ranks.ordered[: len(rows)]
            best = Split(NO_FEATURE, 0.0, 0, 0)
            best_gain = -1.0
            for n_drawn in range(len(features)):
                # Like scikit-learn, draw past max_features only while all have been
                # constant.
                if n_drawn >= max_features and best.feature != NO_FEATURE:
                    break
                feature = rng.draw_without_replacement(state, features, n_drawn)
                _order(ranks, rows, feature)
                best, best_gain = _scan(
                    forest, node, bootstrap, ordered, feature, best, best_gain
                )
            height = tree.branch(forest, height, node, best)


@step
def _draw_rows(
    forest: Forest, bootstrap: DrawnRows, state: rng.State
) -> tuple[int, int]:
    """Put one tree's distinct rows at the root.

    Returns their number, and the positive draws.
    """
    n_train = len(bootstrap.label)
    draws = bootstrap.draws
    draws[:] = 0
    n_positive = n_train - bootstrap.n_negative
    if bootstrap.resample:
        n_positive = 0
        for _ in range(n_train):
            n_positive += rng.uniform(state) < bootstrap.positive_chance
    negatives = bootstrap.by_class[: bootstrap.n_negative]
    positives = bootstrap.by_class[bootstrap.n_negative :]
    for label, rows, count in (
        (0, negatives, n_train - n_positive),
        (1, positives, n_positive),
    ):
        for draw in range(count):
            position = (
                rng.below(state, len(rows)) if bootstrap.resample else np.uint64(draw)
            )
            draws[rows[position], label] += 1
        if bootstrap.balance_each_tree:
            forest.class_weights[label] = 1 / max(count, 1)
    size = 0
    for row in range(n_train):
        forest.rows[0, np.uint64(size)] = row
        size += draws[row, 0] + draws[row, 1] > 0
    return size, n_positive


@step
def _order(ranks: Ranks, rows: RowNumbers, feature: int) -> None:
    """Write the rows to `ranks.ordered`, by ascending value of the feature."""
    rank_of = ranks.of_row[feature]
    if len(rows) <= lanes.WIDTH:
        _order_by_counting(ranks, rows, rank_of)
    else:
        _order_by_marking(ranks, rows, rank_of)


@step
def _order_by_counting(ranks: Ranks, rows: RowNumbers, rank_of: RowNumbers) -> None:
    """A row's place is the number of ranks below its own, counted for all rows at
    once.
    """
    for lane in range(len(rows)):
        ranks.few[0, lane] = rank_of[rows[lane]]
    own = lanes.load(ranks.few, 0)
    place = lanes.repeat(-1.0)
    for lane in range(len(rows)):
        place = place + (lanes.repeat(ranks.few[0, lane]) <= own)
    lanes.store(ranks.few, 0, place)
    for lane in range(len(rows)):
        ranks.ordered[np.uint32(ranks.few[0, lane])] = rows[lane]


@step
def _order_by_marking(ranks: Ranks, rows: RowNumbers, rank_of: RowNumbers) -> None:
    """Set a bit for each rank; a row's place is then the number of bits set below its
    own.
    """
    one = np.uint64(1)
    word_size = np.uint64(64)
    for row in rows:
        word, bit = divmod(np.uint64(rank_of[row]), word_size)
        ranks.marks[word] |= one << bit
    total = np.uint64(0)
    for index in range(len(ranks.marks)):
        ranks.before[index] = total
        total += _count_bits(ranks.marks[index])
    for row in rows:
        word, bit = divmod(np.uint64(rank_of[row]), word_size)
        below = ranks.marks[word] & ((one << bit) - one)
        ranks.ordered[ranks.before[word] + _count_bits(below)] = row
    ranks.marks[:] = 0


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(
        arguments[0]
    )


@step
def _scan(
    forest: Forest,
    node: Node,
    bootstrap: DrawnRows,
    rows: RowNumbers,
    feature: int,
    best: Split,
    best_gain: float,
) -> tuple[Split, float]:
    """Try a threshold between each pair of neighbouring values."""
    values = forest.columns[feature]
    negative = positive = 0.0
    for place in range(len(rows) - 1):
        negative += bootstrap.draws[rows[place], 0]
        positive += bootstrap.draws[rows[place], 1]
        gain, scale = _purity_gain(forest, node, negative, positive)
        if gain > best_gain * scale:
            low = values[rows[place]]
            high = values[rows[place + 1]]
            if high > low + TIE:
                best = Split(
                    feature, low / 2.0 + high / 2.0, int(negative), int(positive)
                )
                best_gain = gain / scale
    return best, best_gain


@step
def _purity_gain(
    forest: Forest, node: Node, left_negative: float, left_positive: float
) -> tuple[float, float]:
    """A split's fall in weighted Gini impurity, up to a factor that is constant in the
    node.

    It is a numerator and a denominator, so that a search need divide only when it
    improves.
    """
    negative_weight = forest.class_weights[0]
    positive_weight = forest.class_weights[1]
    total = negative_weight * node.n_negative + positive_weight * node.n_positive
    left = negative_weight * left_negative + positive_weight * left_positive
    contrast = left_positive * node.n_negative - left_negative * node.n_positive
    return contrast * contrast, left * (total - left)
