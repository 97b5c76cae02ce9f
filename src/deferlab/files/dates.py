"""Dates as people write them. One that could be two different days is never guessed."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pandas as pd

from deferlab.files.table import Table

_YEAR_FIRST = ("%Y/%m/%d", "%Y/%m")
_NAMED_MONTH = ("%d/%b/%Y", "%d/%B/%Y", "%d%b%Y", "%b/%d/%Y", "%B/%d/%Y")
_ORDERS = {"day first": "%d/%m/%Y", "month first": "%m/%d/%Y"}
# HL7 and DICOM write a stamp as digits alone, and may stop after any part from the
# month on.
_DIGITS = (
    r"^(\d{4})(\d\d)(?:(\d\d)T?(?:(\d\d)(\d\d)?(\d\d(?:\.\d+)?)?)?)?(Z|[-+]\d{4})?$"
)
# SAS puts a colon before the time.
_DAY_AND_TIME = (
    r"(?i)^(?P<day>.*?)(?:,?[ T:]+(?P<hours>\d\d?):(?P<minutes>\d\d)"
    r"(?::(?P<seconds>\d\d(?:\.\d+)?))?\s*(?P<half>[ap](?=\.?m))?"
    r"(?:.*?(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d))?.*)?$"
)
# Records use far-off dates, such as 9999-12-31 or 1900-01-01, for "unknown".
_YEARS = (1901, 2260)
_LONGEST_GAP_IN_YEARS = 20


class Dates(NamedTuple):
    """When each row of some tables was written, with the tables one after another."""

    day: pd.Series
    # Orders the rows of one day. Where no time is written, it is 0.
    seconds: pd.Series
    # Says so if one order of day and month was taken for them all.
    notes: list[str]


def read_dates(tables: Sequence[Table], column: str) -> Dates:
    """Read a column of dates or time stamps, which several tables write in one way."""
    texts = [table.required(column) for table in tables]
    stacked = pd.concat(texts, ignore_index=True)
    written = pd.Series(stacked.unique(), stacked.unique())
    parts = _with_separators(written).str.extract(_DAY_AND_TIME)
    plain = parts["day"].str.replace(r"[-./, ]+", "/", regex=True)

    def read(*formats: str) -> pd.Series:
        tried = {
            form: pd.to_datetime(plain, format=form, errors="coerce")
            for form in formats
        }
        return pd.DataFrame(tried).bfill(axis=1).iloc[:, 0]

    def refuse(is_faulty: pd.Series, cause: str) -> None:
        for table, text in zip(tables, texts, strict=True):
            if (rows := text.isin(written[is_faulty])).any():
                shown = text[rows].iloc[0]
                raise table.error(
                    rows.idxmax(), column, f"{shown!r} {cause}; write 2027-01-31"
                )

    year_first = read(*_YEAR_FIRST)
    certain = year_first.fillna(read(*_NAMED_MONTH))
    readings = {order: certain.fillna(read(form)) for order, form in _ORDERS.items()}
    first, second = readings.values()
    refuse(first.isna() & second.isna(), "is not a date with a year of four digits")
    for table, text in zip(tables, texts, strict=True):
        if text.map(certain).hasnans:
            _refuse_half_converted(table, column, text.map(year_first))
    if first.hasnans == second.hasnans:
        refuse(first != second, "could be read day first or month first")
    order = min(readings, key=lambda name: readings[name].hasnans)
    days = readings[order]
    refuse(_is_far_off(days, stacked), "is too far off to be the day of a decision")
    notes = (
        []
        if first.equals(second)
        else [f"The dates were read {order}, which alone fits all."]
    )
    return Dates(stacked.map(days), stacked.map(_seconds(parts)), notes)


def _with_separators(written: pd.Series) -> pd.Series:
    """Write a stamp of digits alone as 2027/01/31 08:15:00, and leave any other as it
    is.
    """
    parts = written.str.extract(_DIGITS)
    year, month, day, hours, minutes, seconds, zone = (parts[k] for k in parts)
    time = hours.fillna("00") + ":" + minutes.fillna("00") + ":" + seconds.fillna("00")
    separated = (
        year + "/" + month + "/" + day.fillna("01") + " " + time + zone.fillna("")
    )
    return separated.fillna(written)


def _seconds(parts: pd.DataFrame) -> pd.Series:
    """Give the time since the day's midnight in Greenwich, if a zone is written."""
    number = parts.drop(columns=["day", "half", "sign"]).astype(float).fillna(0)
    half = parts["half"].str.lower()
    hours = number["hours"].where(
        half.isna(), number["hours"] % 12 + 12 * (half == "p")
    )
    zone = 60 * number["zone_hours"] + number["zone_minutes"]
    minutes = 60 * hours + number["minutes"] - zone.mask(parts["sign"] == "-", -zone)
    return 60 * minutes + number["seconds"]


def _refuse_half_converted(table: Table, column: str, year_first: pd.Series) -> None:
    """Refuse converted dates in a column that also has text such as 13/03/2027.

    A spreadsheet converts the dates that fit its own order of day and month, and leaves
    the rest.
    """
    converted = year_first.dropna()
    if converted.empty:
        return
    is_typed = any(isinstance(cell, date) for cell in table.cells[table.find(column)])
    if is_typed or converted.dt.day.max() <= 12:
        raise table.error(
            converted.index[0],
            column,
            "this is a converted date, and others such as "
            f"{table.text(column)[year_first.isna()].iloc[0]!r} are text, so a "
            "spreadsheet may have swapped its day and month; use the list as it was "
            "written, or write every date as 2027-01-31",
        )


def _is_far_off(days: pd.Series, stacked: pd.Series) -> pd.Series:
    """Mark the dates in no likely year, or parted from most rows by a gap of many
    years.
    """
    years = days.dt.year
    present = years.drop_duplicates().sort_values()
    eras = (present.diff() > _LONGEST_GAP_IN_YEARS).cumsum().set_axis(present)
    era = years.map(eras).where(years.between(*_YEARS))
    return ~era.isin(stacked.map(era).mode().head(1))
