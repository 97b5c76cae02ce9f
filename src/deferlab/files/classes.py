"""A table with a column of probabilities for each class, and the patterns that name
them.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import product

from deferlab.errors import InputError, listing
from deferlab.files.keys import folded, label_key
from deferlab.files.table import Table


def matching(table: Table, patterns: Sequence[str]) -> dict[str, str]:
    """Give each header that a pattern such as `p_*` matches, with its starred part."""
    headers = list(table.cells.columns)
    found = dict[str, str]()
    for pattern in patterns:
        # A bracket is part of a name, as in JMP's Prob[high], and not a set of letters.
        like = folded(pattern).replace("[", "[[]")
        if not (matches := [h for h in headers if fnmatchcase(folded(h), like)]):
            cause = (
                f"has no column like {pattern!r}; its columns are {listing(headers)}"
            )
            raise InputError(f"{table.source} {cause}")
        start, *rest = pattern.split("*")
        found |= {
            h: h[len(start) : len(h) - len(rest[-1])] if rest else h for h in matches
        }
    return found


def class_columns(
    table: Table, outcome: str, patterns: Sequence[str]
) -> dict[str, str]:
    """Give the header of each class's probability, with the name of its class."""
    found = matching(table, patterns)
    found.pop(table.find(outcome), None)
    labels = set(table.keys(outcome).dropna())
    kept = {
        h: name
        for h, name in found.items()
        if not _holds_answers(table, h, found=found, labels=labels)
    }
    return dict(
        zip(kept, _without_shared_ends(list(kept.values()), labels), strict=True)
    )


def _holds_answers(
    table: Table, header: str, found: Mapping[str, str], labels: Collection[str]
) -> bool:
    """Say whether a column is the predicted class, as `.pred_class` and H2O's `predict`
    are.
    """
    if label_key(found[header]) in labels:
        return False
    classes = {*labels, *map(label_key, found.values())}
    values = set(map(label_key, table.text(header).dropna().head(1000).unique()))
    # A class that never occurs may have a probability of 0 throughout.
    is_absent_class = values == {"0"} and found[header].isdigit()
    return bool(values) and values <= classes and not is_absent_class


def _without_shared_ends(names: list[str], labels: Collection[str]) -> list[str]:
    """Cut as little from a shared prefix and suffix as makes the names cover the
    labels.

    >>> _without_shared_ends([".pred_mild", ".pred_moderate"], {"mild", "moderate"})
    ['mild', 'moderate']
    """
    prefix = len(os.path.commonprefix(names))  # noqa: RUF071 (these are no paths)
    suffix = len(os.path.commonprefix([name[::-1] for name in names]))  # noqa: RUF071
    for start, end in sorted(product(range(prefix + 1), range(suffix + 1)), key=sum):
        cut = [name[start : len(name) - end] for name in names]
        if set(labels) <= set(map(label_key, cut)):
            return cut
    return names
