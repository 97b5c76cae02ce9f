"""Each case's scores of uncertainty, from its members, and which to defer by.

These are the scores of Toure and Stephens (arXiv:2602.21160). Over the members, let the
probability of class k have the mean m_k, the variance v_k and the third moment t_k.

    C_k = v_k / (2 m_k)             class k's term in the series of mutual information
    rho_k = |t_k| / (3 m_k v_k)     the next term over that one, so how far to trust it
    CBEC = the sum of sqrt(C_i C_j) max(0, -r_ij), over safe i and critical j

Here r_ij is the correlation of two classes' probabilities over the members.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import entr

from deferlab.checks import Floats
from deferlab.perclass.inputs import checked_values
from deferlab.predictions import Predictions
from deferlab.selective.scores import neg_msp

RELIABLE_RHO = 0.3
# Cases are scored in pieces of this many values, which keeps the temporaries in the
# cache.
_PIECE = 100_000


def case_scores(
    members: NDArray[Any], critical: Sequence[int], ddof: int = 0
) -> pd.DataFrame:
    """Give each case's scores, in the columns that docs/decompose.md defines.

    Values that are not probabilities are refused.
    """
    pieces = [
        _scores(piece, list(critical), ddof) for piece in _checked_pieces(members)
    ]
    names = list(pieces[0])
    columns = {
        name: np.concatenate([piece.pop(name) for piece in pieces]) for name in names
    }
    return pd.DataFrame(columns, copy=False)


def confusion(pools: Iterable[NDArray[Any]], ddof: int = 0) -> pd.DataFrame:
    """Give the mean CBEC term of every pair of classes, whether safe or critical.

    Each pool is members x cases x classes, and the mean is over the cases of them all.
    """
    sums = []
    n_cases = 0
    for members in pools:
        pairs = [(i, j) for j in range(members.shape[2]) for i in range(j)]
        for piece in _checked_pieces(members):
            mean, deviation = _centred(piece)
            terms = _cbec_terms(deviation, mean, pairs=pairs, ddof=ddof)
            sums.append([term.sum() for term in terms.values()])
            n_cases += len(mean)
    table = pd.DataFrame(pairs, columns=["first", "second"])
    return table.assign(value=np.sum(sums, axis=0) / n_cases)


def check_probabilities(members: NDArray[Any]) -> None:
    """Refuse members x cases x classes that are not probabilities, naming the first
    fault.
    """
    for _ in _checked_pieces(members):
        pass


def _checked_pieces(members: NDArray[Any]) -> Iterator[Floats]:
    n_members, n_cases, n_classes = members.shape
    size = max(1, _PIECE // (n_members * n_classes))
    for start in range(0, n_cases, size):
        piece = np.ascontiguousarray(members[:, start : start + size], dtype=np.float64)
        yield checked_values(piece, start)


def _centred(p: Floats) -> tuple[Floats, Floats]:
    """Give the members' mean, and each member's deviation from it."""
    # Measured from the first member, so that members who agree have a variance of
    # exactly 0.
    from_first = p - p[0]
    offset = from_first.mean(axis=0)
    return p[0] + offset, from_first - offset


def decomposed(scores: pd.DataFrame, n_classes: int, **fields: Any) -> Predictions:
    """Turn the result of `case_scores` into predictions, with any more `fields`.

    Unless `classes` names them, the classes are called by their numbers.
    """
    means = scores[[f"mean_{k}" for k in range(n_classes)]]
    fields.setdefault("classes", tuple(map(str, range(n_classes))))
    return Predictions(means.to_numpy(), scores=dict(scores.items()), **fields)


def _scores(p: Floats, critical: list[int], ddof: int) -> dict[str, NDArray[Any]]:
    mean, deviation = _centred(p)
    squares = deviation * deviation
    variance = squares.sum(axis=0) / (len(p) - ddof)
    third_moment = np.einsum("snk,snk->nk", squares, deviation) / len(p)
    c = _share(variance, 2 * mean)
    rho = _share(np.abs(third_moment), 3 * mean * variance)
    entropy = entr(mean)
    member_entropy = entr(p).mean(axis=0)

    scores = {
        "predicted": mean.argmax(axis=1),
        "entropy": entropy.sum(axis=1),
        "aleatoric": member_entropy.sum(axis=1),
        "mi": _if_members_differ(entropy - member_entropy, variance).sum(axis=1),
        "neg_msp": neg_msp(mean),
        "eu_var": variance.sum(axis=1),
        "c_sum": c.sum(axis=1),
    }
    for prefix, values in (("mean", mean), ("c", c), ("rho", rho)):
        scores |= {f"{prefix}_{k}": column for k, column in enumerate(values.T)}
    if not critical:
        return scores
    safe = [k for k in range(mean.shape[1]) if k not in critical]
    pairs = _cbec_terms(deviation, mean, pairs=product(safe, critical), ddof=ddof)
    return scores | {
        "sale_eu_crit": variance[:, critical].sum(axis=1),
        "var_crit": variance[:, critical].max(axis=1),
        "c_crit_sum": c[:, critical].sum(axis=1),
        "c_crit_max": c[:, critical].max(axis=1),
        "ova_mi": _binary_mi(p[:, :, critical]).sum(axis=1),
        "split_mi": _binary_mi(p[:, :, critical].sum(axis=2)),
        "cbec": np.sum(list(pairs.values()), axis=0),
        **pairs,
    }


def _cbec_terms(
    deviation: Floats, mean: Floats, pairs: Iterable[tuple[int, int]], ddof: int
) -> dict[str, Floats]:
    """sqrt(C_i C_j) max(0, -r_ij), in which the variances cancel to leave the
    covariance.
    """
    terms = {}
    for i, j in pairs:
        products = np.einsum("sn,sn->n", deviation[:, :, i], deviation[:, :, j])
        covariance = products / (len(deviation) - ddof)
        scale = 2 * np.sqrt(mean[:, i]) * np.sqrt(mean[:, j])
        terms[f"cbec_{i}_{j}"] = _share(np.maximum(-covariance, 0), scale)
    return terms


def _binary_mi(p: Floats) -> Floats:
    p = np.minimum(p, 1)
    mean = p.mean(axis=0)
    gap = entr(mean) + entr(1 - mean) - (entr(p) + entr(1 - p)).mean(axis=0)
    return _if_members_differ(gap, np.ptp(p, axis=0))


def _if_members_differ(gap: Floats, spread: Floats) -> Floats:
    """A difference of entropies, without the rounding that it has where the members
    agree.
    """
    return np.where(spread > 0, np.maximum(gap, 0), 0)


def _share(numerator: Floats, denominator: Floats) -> Floats:
    """0 where the denominator is 0."""
    return np.divide(
        numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0
    )


class Advice(NamedTuple):
    """The policy to defer by, the reason for it, and any warnings."""

    policy: str
    reason: str
    warnings: list[str]


def advise(predictions: Predictions) -> Advice:
    """Recommend a policy by the skewness rho, as Toure and Stephens do."""
    rho = predictions.by_class("rho")
    critical = predictions.critical
    warnings = [
        f"C_k is unreliable for class {name}: its median rho is {median:.2f}, above "
        f"{RELIABLE_RHO}."
        for name, median in zip(
            predictions.classes, np.median(rho, axis=0), strict=True
        )
        if median > RELIABLE_RHO
    ]
    if not critical:
        reason = "no class was named critical, which the class-specific policies need"
        return Advice("mi" if warnings else "c_sum", reason, warnings)
    median = np.median(rho[:, list(critical)])
    policy, side = (
        ("cbec", "above") if median > RELIABLE_RHO else ("c_crit_max", "not above")
    )
    reason = f"the critical classes' median rho is {median:.2f}, {side} {RELIABLE_RHO}"
    return Advice(policy, reason, warnings)
