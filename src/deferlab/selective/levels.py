"""The levels of a column of subgroups: how they are compared, ordered and hidden."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from deferlab import checks
from deferlab.checks import Flags, Integers
from deferlab.errors import InputError, listing
from deferlab.files.keys import Key, key_among, label_key
from deferlab.files.table import NO_LEVEL

# No smaller group is described, so that no page or table discloses a single patient.
SMALLEST_SHOWN = 10
_POOLED_COLUMNS = (
    "id",
    "label",
    "mean",
    "variance",
    "n_predictions",
    "group",
    "c_sum",
    "trained_on",
)


def key_for_levels(by: ArrayLike) -> Key:
    """Choose how to compare these levels, so that 1.1 and 1.10 stay apart."""
    return key_among(pd.Series(np.asarray(by, object).ravel()).dropna().unique())


def level_keys(by: ArrayLike, n_rows: int, key: Key | None = None) -> NDArray[np.str_]:
    """Give each row's level as it is compared. A blank one is the empty text."""
    codes, names = pd.factorize(checks.per_case(np.asarray(by, object), n_rows, "by"))
    key = key or key_for_levels(names)
    keys = ["" if name == NO_LEVEL else key(name) for name in names]
    # A missing value has the code -1, and so takes the last place.
    return np.array([*keys, ""])[codes]


def levels_of_patients(
    by: ArrayLike, patient: Integers
) -> dict[str, NDArray[np.bool_]]:
    """Give each level's name and its rows. A patient with several levels is refused."""
    keys = level_keys(by, len(patient))
    if mixed := (pd.Series(keys).groupby(patient).nunique() > 1).sum():
        raise InputError(
            f"{mixed:,} patients have rows in several subgroups, and limits by "
            "subgroup need one level for each patient"
        )
    if not (keys != "").any():
        raise InputError("the column of subgroups is blank in every row")
    names = pd.Series(np.asarray(by, str)).groupby(keys).min()
    return {name: keys == key for key, name in names.items() if key}


def levels_of(values: NDArray[Any]) -> tuple[Integers, list[str]]:
    """Give each row's level, and the levels' names in numerical or else alphabetical
    order.
    """
    text = pd.Series(values).astype(str)
    names = text.drop_duplicates().sort_values(key=lambda name: name.str.casefold())
    names = names.sort_values(
        key=lambda name: pd.to_numeric(name, errors="coerce"), kind="stable"
    )
    return pd.Index(names).get_indexer(text), names.tolist()


def levels_to_hide(values: ArrayLike, patient: Integers) -> list[str]:
    """List the levels of one column that no page or table may describe.

    These are the levels with under ten patients. The total less the rest would reveal
    their sum, so the next smallest levels join them until that sum is not small.
    """
    level = pd.Series(np.asarray(values)).astype(str)
    patients = pd.Series(patient)
    sizes = patients.groupby(level).nunique().sort_values(kind="stable")
    n_hidden = int((sizes < SMALLEST_SHOWN).sum())
    while 0 < n_hidden < len(sizes):
        if patients[level.isin(sizes.index[:n_hidden])].nunique() >= SMALLEST_SHOWN:
            break
        n_hidden += 1
    return sizes.index[:n_hidden].tolist()


def rows_of_levels(
    names: list[str], by: ArrayLike, *, n_rows: int, column: str
) -> dict[str, Flags]:
    """Mark the rows of each named level, among rows whose levels are `by`.

    Numbers are refused if the names, as 1.1 and 1.10 do, differ only as text.
    """
    key = key_for_levels(names)
    if key is label_key:
        key = key_for_levels(by)
    elif np.asarray(by).dtype.kind == "f":
        raise InputError(
            f"{column} is stored as numbers, which cannot tell apart its levels "
            f"{listing(names)}: give it as text"
        )
    keys = level_keys(by, n_rows, key)
    return {name: keys == key(name) for name in names}


def subgroup_name(column: str) -> str:
    """Name a column of subgroups so that a file of predictions can hold it."""
    return f"{column} (subgroup)" if column in _POOLED_COLUMNS else column


def subgroup_column(column: str, names: Iterable[str]) -> str | None:
    """Find a user's column among the names of some subgroups."""
    wanted = {label_key(column), label_key(subgroup_name(label_key(column)))}
    return next((name for name in names if label_key(name) in wanted), None)
