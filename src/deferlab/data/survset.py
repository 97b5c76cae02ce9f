"""The open cohorts in the SurvSet package, as tables like a user's."""

import pandas as pd

from deferlab.errors import InputError, suggestion
from deferlab.files.table import Table


def catalogue() -> pd.DataFrame:
    """Give the size of each of SurvSet's cohorts whose features are fixed in time."""
    from SurvSet.data import SurvLoader

    return SurvLoader().df_ds.query("not is_td").set_index("ds")


def load(name: str) -> tuple[Table, list[str]]:
    """Give a cohort's table, and its categorical columns. An unknown name is refused.

    SurvSet's prefixes are cut from the columns' names, where those stay distinct.
    """
    from SurvSet.data import SurvLoader

    names = list(catalogue().index)
    if name not in names:
        raise InputError(
            f"SurvSet has no time-fixed cohort {name!r}{suggestion(name, names)}"
        )
    cells = SurvLoader().load_dataset(name)["df"]
    # `pid` is kept only where a patient has several rows, which must then stay
    # together.
    cells = cells.drop(columns="pid") if cells["pid"].is_unique else cells
    # R's missing number is a signalling NaN, about which NumPy warns in every sum.
    numbers = cells.select_dtypes(float)
    cells[numbers.columns] = numbers.mask(numbers.isna())
    factors = [column for column in cells if column.startswith("fac_")]
    # SurvSet writes a factor's missing value as a level.
    cells[factors] = (
        cells[factors].astype(object).mask(lambda values: values == "missing")
    )

    short = {
        column: column.removeprefix("num_").removeprefix("fac_") for column in cells
    }
    unique = {
        old: new for old, new in short.items() if list(short.values()).count(new) == 1
    }
    cells = cells.rename(columns=unique).set_axis(range(1, len(cells) + 1))
    return Table(f"SurvSet's {name}", cells), [
        unique.get(column, column) for column in factors
    ]
