"""Dates as people write them. One that could be two different days is never guessed."""

from collections.abc import Sequence

import pandas as pd

from deferlab.files.table import Table

_CERTAIN = ("%Y/%m/%d", "%Y%m%d", "%Y/%m", "%d/%b/%Y", "%d/%B/%Y", "%d%b%Y", "%b/%d/%Y", "%B/%d/%Y")
_ORDERS = {"day first": "%d/%m/%Y", "month first": "%m/%d/%Y"}
_TIME = r"[ T]\d\d?:\d\d.*$"


def read_dates(tables: Sequence[Table], column: str) -> tuple[list[pd.Series], list[str]]:
    """Each table's days, and a note if one order of day and month was taken for them all."""
    texts = [table.required(column) for table in tables]
    written = pd.Index(pd.concat(texts).unique())
    days = written.str.replace(_TIME, "", regex=True)
    plain = pd.Series(days.str.replace(r"[-./, ]+", "/", regex=True), written)

    def read(*formats: str) -> pd.Series:
        tried = {form: pd.to_datetime(plain, format=form, errors="coerce") for form in formats}
        return pd.DataFrame(tried).bfill(axis=1).iloc[:, 0]

    def refuse(is_faulty: pd.Series, cause: str) -> None:
        for table, text in zip(tables, texts, strict=True):
            if (rows := text.isin(written[is_faulty])).any():
                shown = text[rows].iloc[0]
                raise table.error(rows.idxmax(), column, f"{shown!r} {cause}; write 2027-01-31")

    readings = {order: read(*_CERTAIN, form) for order, form in _ORDERS.items()}
    first, second = readings.values()
    refuse(first.isna() & second.isna(), "is not a date with a year of four digits")
    if first.hasnans == second.hasnans:
        refuse(first != second, "could be read day first or month first")
    order = min(readings, key=lambda name: readings[name].hasnans)
    notes = [] if first.equals(second) else [f"The dates were read {order}, which alone fits all."]
    return [text.map(readings[order]) for text in texts], notes
