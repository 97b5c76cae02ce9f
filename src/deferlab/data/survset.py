"""The open cohorts in the SurvSet package, as tables like a user's."""

from deferlab.errors import InputError, suggestion
from deferlab.files.table import Table


def load(name: str) -> tuple[Table, list[str]]:
    """The table, with SurvSet's prefixes cut where they can be, and its categorical columns."""
    from SurvSet.data import SurvLoader

    loader = SurvLoader()
    names = list(loader.df_ds.loc[~loader.df_ds["is_td"], "ds"])
    if name not in names:
        raise InputError(f"SurvSet has no time-fixed cohort {name!r}{suggestion(name, names)}")
    cells = loader.load_dataset(name)["df"]
    # `pid` is kept only where a patient has several rows, which must then stay together.
    cells = cells.drop(columns="pid") if cells["pid"].is_unique else cells
    factors = [column for column in cells if column.startswith("fac_")]
    # SurvSet writes a factor's missing value as a level.
    cells[factors] = cells[factors].astype(object).mask(lambda values: values == "missing")

    short = {column: column.removeprefix("num_").removeprefix("fac_") for column in cells}
    unique = {old: new for old, new in short.items() if list(short.values()).count(new) == 1}
    cells = cells.rename(columns=unique).set_axis(range(1, len(cells) + 1))
    return Table(f"SurvSet's {name}", cells), [unique.get(column, column) for column in factors]
