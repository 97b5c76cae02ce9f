"""XGBoost's `exact` method with logistic loss, for ranking a search's candidates.

Each feature is sorted once for all candidates. A split divides every feature's list
without reordering it, so no node sorts. A node screens many features at once in
float32, and scans only the promising ones exactly. No tree is stored: all rows ride
down it as it grows.

Invariant: a node's sampled rows are one range of `Work.sampled[depth % 2]`, in
descending order of each feature, and all its rows, sampled or not, are one range of
`Work.riders`.

Gains are rounded to float32 and ties go to the first found, as in XGBoost, so that with
`subsample=1` both grow the same trees but for near-ties. With `exact`, every rounding
is XGBoost's. A search leaves that off, since the shipped archive's winners were chosen
without it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from deferlab.checks import Floats, Integers
from deferlab.ensemble.kernels import lanes, rng
from deferlab.ensemble.kernels.compile import RowNumbers, Singles, kernel, step
from deferlab.ensemble.kernels.lanes import WIDTH, repeat

# XGBoost's defaults for reg_lambda and min_child_weight, and its smallest useful gain.
LAMBDA = 1.0
MIN_CHILD_WEIGHT = 1.0
MIN_GAIN = 1e-6
NO_FEATURE = -1
# Far more than the screen can lose to float32 rounding.
SLACK = 1e-4

NODE = np.dtype(
    [
        (name, np.int64)
        for name in ("start", "stop", "rider_start", "rider_stop", "depth", "left")
    ]
    + [(name, np.float64) for name in ("gradient", "hessian", "gain")]
)


class Booster(NamedTuple):
    """A candidate, under XGBoost's names and with its defaults."""

    n_estimators: int = 100
    max_depth: int = 6
    learning_rate: float = 0.3
    subsample: float = 1.0
    gamma: float = 0.0
    scale_pos_weight: float = 1.0


class Work(NamedTuple):
    """The arrays in which a booster grows its trees."""

    columns: Singles  # feature x row: the training rows, and then the new rows
    label: Integers
    descending: RowNumbers  # feature x place
    sampled: RowNumbers  # two buffers of feature x place
    riders: RowNumbers  # two buffers of place
    chosen: NDArray[np.uint8]  # row: is it in the sample, or does it go left?
    derivatives: Singles  # row x (gradient, hessian)
    ceilings: Singles  # block x lane: the most that each feature can score
    # Parents come before children, and a right child follows its left sibling.
    nodes: NDArray[np.void]
    margins: Singles
    exact: bool


class BoostedSplit(NamedTuple):
    """Rows below the threshold go left; the size and the sums are of the others."""

    gain: float
    feature: int
    threshold: np.float32
    size: int
    gradient: float
    hessian: float


def predict(
    train: Floats,
    label: Integers,
    new: Floats,
    boosters: list[Booster],
    seed: int,
    exact: bool = False,
) -> Floats:
    """Give the positive class's probability for each booster and new row.

    `exact` gives XGBoost's to the last bit, where `subsample` and `scale_pos_weight`
    are 1.
    """
    n_train, n_features = train.shape
    columns = np.ascontiguousarray(np.vstack([train, new]).T, dtype=np.float32)
    n_blocks = -(-n_features // WIDTH)
    work = Work(
        columns=columns,
        label=label,
        descending=(-columns[:, :n_train])
        .argsort(axis=1, kind="stable")
        .astype(np.uint32),
        sampled=np.zeros((2, n_blocks * WIDTH, n_train + 1), np.uint32),
        riders=np.empty((2, columns.shape[1]), np.uint32),
        chosen=np.empty(columns.shape[1], np.uint8),
        derivatives=np.ones((n_train, 2), np.float32),
        ceilings=np.empty((n_blocks, WIDTH), np.float32),
        nodes=np.empty(2 * n_train + 1, NODE),
        margins=np.empty(columns.shape[1], np.float32),
        exact=exact,
    )
    probabilities = []
    for booster in boosters:
        typed = Booster(int(booster[0]), int(booster[1]), *map(float, booster[2:]))
        work.margins[:] = _first_margin(label, typed.scale_pos_weight, exact)
        _boost(work, typed, rng.seeded(seed))
        probabilities.append(expit(work.margins[n_train:]))
    return np.array(probabilities, dtype=np.float64)


def _first_margin(label: Integers, scale_pos_weight: float, exact: bool) -> float:
    """XGBoost starts from the log odds, or with weights from one Newton step towards
    them.
    """
    negative, positive = np.bincount(label) * np.array([1, scale_pos_weight])
    if scale_pos_weight == 1 and exact:
        return _log_odds(np.float32(label.mean()))
    if scale_pos_weight == 1:
        return float(np.log(positive / negative))
    return float(2 * (positive - negative) / (positive + negative))


@kernel
def _log_odds(p: np.float32) -> float:
    """Compiled, so that it calls the C library's `logf`, as XGBoost does."""
    return -np.log(np.float32(1) / p - np.float32(1))


@kernel
def _boost(work: Work, booster: Booster, state: rng.State) -> None:
    for _ in range(booster.n_estimators):
        _plant(work, booster, state)
        n_nodes = 1
        index = 0
        while index < n_nodes:
            node = work.nodes[index]
            if _can_split(node, booster):
                split = _best_split(work, node)
                if split.gain > MIN_GAIN:
                    _branch(work, node, split, n_nodes, booster)
                    n_nodes += 2
            index += 1
        _prune(work.nodes[:n_nodes], booster.gamma)
        _add_leaves(work, work.nodes[:n_nodes], booster.learning_rate)


@step
def _plant(work: Work, booster: Booster, state: rng.State) -> None:
    """Draw the round's sample, take the loss's derivatives on it, and make it the
    root.
    """
    n_train = len(work.label)
    one = np.float32(1)
    size = 0
    total_gradient = 0.0
    total_hessian = 0.0
    for row in range(n_train):
        work.chosen[row] = rng.uniform(state) < booster.subsample
        work.riders[0, np.uint64(size)] = row
        size += work.chosen[row]
    for row in work.riders[0, :size]:
        weight = np.float32(1 + (booster.scale_pos_weight - 1) * work.label[row])
        p = one / (one + np.exp(-work.margins[row]))
        gradient = (p - np.float32(work.label[row])) * weight
        hessian = max(p * (one - p), np.float32(1e-16)) * weight
        work.derivatives[row, 0] = gradient
        work.derivatives[row, 1] = hessian
        total_gradient += np.float64(gradient)
        total_hessian += np.float64(hessian)
    for feature in range(len(work.descending)):
        sampled = work.sampled[0, feature]
        place = np.uint64(0)
        for row in work.descending[feature]:
            sampled[place] = row
            place += work.chosen[row]
    n_rows = len(work.margins)
    for row in range(n_rows):
        work.riders[0, row] = row
    _set(work.nodes[0], 0, size, 0, n_rows, 0, total_gradient, total_hessian)


@step
def _set(
    node: np.void,
    start: int,
    stop: int,
    rider_start: int,
    rider_stop: int,
    depth: int,
    gradient: float,
    hessian: float,
) -> None:
    node["start"] = start
    node["stop"] = stop
    node["depth"] = depth
    node["left"] = 0
    node["rider_start"] = rider_start
    node["rider_stop"] = rider_stop
    node["gradient"] = gradient
    node["hessian"] = hessian


@step
def _can_split(node: np.void, booster: Booster) -> bool:
    return node["depth"] < booster.max_depth and node["hessian"] >= 2 * MIN_CHILD_WEIGHT


@step
def _score(work: Work, gradient: float, hessian: float) -> np.float32:
    if work.exact:
        return np.float32(gradient * gradient) / np.float32(hessian + LAMBDA)
    return np.float32(gradient * gradient / (hessian + LAMBDA))


@step
def _best_split(work: Work, node: np.void) -> BoostedSplit:
    for block in range(len(work.ceilings)):
        _screen(work, node, block)
    ceilings = work.ceilings
    favourite = 0
    for feature in range(len(work.descending)):
        favourite = (
            feature if ceilings.flat[feature] > ceilings.flat[favourite] else favourite
        )

    unsplit = _score(work, node["gradient"], node["hessian"])
    best = BoostedSplit(
        gain=0.0,
        feature=NO_FEATURE,
        threshold=np.float32(0),
        size=0,
        gradient=0.0,
        hessian=0.0,
    )
    if ceilings.flat[favourite] >= unsplit:
        best = _scan(work, node, favourite, best)
        for feature in range(len(work.descending)):
            if feature != favourite and ceilings.flat[feature] >= unsplit + best.gain:
                best = _scan(work, node, feature, best)
    return best


@step
def _screen(work: Work, node: np.void, block: int) -> None:
    """Bound each feature's best score from above, by also cutting between equal
    values.
    """
    lists = work.sampled[node["depth"] & 1, block * WIDTH : (block + 1) * WIDTH]
    total_gradient = repeat(node["gradient"])
    total_weight = repeat(node["hessian"] + 2 * LAMBDA)
    lightest = repeat(LAMBDA + MIN_CHILD_WEIGHT - SLACK * node["hessian"])
    gradient = repeat(0.0)
    weight = repeat(LAMBDA)
    ceiling = repeat(0.0)
    for place in range(node["start"], node["stop"] - 1):
        row_gradient, row_hessian = lanes.gather(work.derivatives, lists, place)
        gradient = gradient + row_gradient
        weight = weight + row_hessian
        other_gradient = total_gradient - gradient
        other_weight = total_weight - weight
        score = (
            gradient * gradient / weight
            + other_gradient * other_gradient / other_weight
        )
        ceiling = lanes.maximum(
            score * (lightest <= lanes.minimum(weight, other_weight)), ceiling
        )
    lanes.store(work.ceilings, block, ceiling * repeat(1 + SLACK))


@step
def _scan(work: Work, node: np.void, feature: int, best: BoostedSplit) -> BoostedSplit:
    """The better of `best` and this feature's best split, in XGBoost's own
    arithmetic.
    """
    rows = work.sampled[node["depth"] & 1, feature][node["start"] : node["stop"]]
    values = work.columns[feature]
    total_gradient = node["gradient"]
    total_hessian = node["hessian"]
    unsplit = _score(work, total_gradient, total_hessian)
    gradient = hessian = 0.0
    top_gain = np.float32(0)
    size = 0
    top_gradient = 0.0
    top_hessian = 0.0
    for place in range(len(rows) - 1):
        gradient += work.derivatives[rows[place], 0]
        hessian += work.derivatives[rows[place], 1]
        if values[rows[place]] == values[rows[place + 1]]:
            continue
        gain = _score(work, total_gradient - gradient, total_hessian - hessian)
        gain = gain + _score(work, gradient, hessian) - unsplit
        if (gain > top_gain) & (
            min(hessian, total_hessian - hessian) >= MIN_CHILD_WEIGHT
        ):
            top_gain = gain
            size = place + 1
            top_gradient = gradient
            top_hessian = hessian
    if top_gain < best.gain or (top_gain == best.gain and feature > best.feature):
        return best
    high = values[rows[size - 1]]
    low = values[rows[size]]
    middle = (low + high) * np.float32(0.5)
    threshold = middle if middle > low else high
    return BoostedSplit(
        np.float64(top_gain), feature, threshold, size, top_gradient, top_hessian
    )


@step
def _branch(
    work: Work, node: np.void, split: BoostedSplit, left: int, booster: Booster
) -> None:
    """Make the node's children, at `left` and after it."""
    side = node["depth"] & 1
    depth = node["depth"] + 1
    first = node["rider_start"]
    last = node["rider_stop"]
    riders = work.riders[1, : last - first]
    values = work.columns[split.feature]
    n_left = 0
    for place, row in enumerate(work.riders[0, first:last]):
        riders[np.uint64(place)] = row
        work.chosen[row] = values[row] < split.threshold
        n_left += work.chosen[row]
    _partition(riders, work.riders[0], first, first + n_left, work.chosen)

    start = node["start"]
    middle = node["stop"] - split.size
    stop = node["stop"]
    gradient = node["gradient"] - split.gradient
    hessian = node["hessian"] - split.hessian
    below = work.nodes[left]
    above = work.nodes[left + 1]
    _set(below, start, middle, first, first + n_left, depth, gradient, hessian)
    _set(
        above, middle, stop, first + n_left, last, depth, split.gradient, split.hessian
    )
    node["left"] = left
    node["gain"] = split.gain

    if _can_split(below, booster) or _can_split(above, booster):
        for feature in range(len(work.descending)):
            rows = work.sampled[side, feature][start:stop]
            _partition(
                rows, work.sampled[1 - side, feature], start, middle, work.chosen
            )


@step
def _partition(
    rows: RowNumbers,
    target: RowNumbers,
    start: int,
    middle: int,
    goes_left: NDArray[np.uint8],
) -> None:
    """Copy the rows to `target` in order, from `start` if they go left and else from
    `middle`.
    """
    left = np.uint64(start)
    right = np.uint64(middle)
    one = np.uint64(1)
    for row in rows:
        flag = np.uint64(goes_left[row])
        # Arithmetic in place of a branch that cannot be predicted.
        target[right + (left - right) * flag] = row
        left += flag
        right += one - flag


@step
def _prune(nodes: NDArray[np.void], gamma: float) -> None:
    """From the bottom up, undo each split that gains less than gamma and has only
    leaves below.
    """
    for index in range(len(nodes) - 1, -1, -1):
        left = nodes[index]["left"]
        if left and nodes[index]["gain"] < gamma:
            below = nodes[left]
            above = nodes[left + 1]
            if not below["left"] and not above["left"]:
                nodes[index]["left"] = 0
                below["rider_stop"] = below["rider_start"]
                above["rider_stop"] = above["rider_start"]


@step
def _add_leaves(work: Work, nodes: NDArray[np.void], learning_rate: float) -> None:
    for node in nodes:
        if not node["left"] and node["hessian"] >= MIN_CHILD_WEIGHT:
            weight = np.float32(-node["gradient"] / (node["hessian"] + LAMBDA))
            for row in work.riders[0, node["rider_start"] : node["rider_stop"]]:
                work.margins[row] += weight * np.float32(learning_rate)
