"""An ADNI cohort after the paper's Appendix A: conversion from MCI to dementia within
36 months.
"""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from deferlab.config.cohort import Adni
from deferlab.errors import InputError, listing
from deferlab.files.reading import read_table
from deferlab.files.table import Table

COLUMNS = {
    "id": "PTID",
    "outcome": "converted",
    "categorical": ["Gender", "APOE4 count"],
}

HORIZON = 36
NORMAL = 1
MCI = 2
DEMENTIA = 3
NO_DIAGNOSIS = 10
_MISSING = (-4, -1)
_MAX_ROWS = 1_000_000
_SCORES = {
    "entry_age": "Age (years)",
    "MMSCORE": "MMSE",
    "CDRSB": "CDR-SB",
    "FAQTOTAL": "FAQ",
    "MOCA": "MoCA",
    "NPISCORE": "NPI",
}
_CONVERTED = "converted"
_STABLE = "stable"
_LABELS = {_CONVERTED: 1, _STABLE: 0}


def conversion_table(exports: Adni, encoding: str | None = None) -> Table:
    """Build a row for each subject, with features from month 0 only.

    The table's notes count every exclusion. A value that ADNI does not use is refused.
    """
    notes: list[str] = []
    read = partial(
        _read, visit_column=exports.visit_column, encoding=encoding, notes=notes
    )
    diagnoses = read(exports.dxsum, "PTID", "VISCODE", ["DIAGNOSIS"])
    course = partial(
        _course, follow_up=exports.follow_up, keep_reverters=exports.keep_reverters
    )
    by_subject = diagnoses.groupby("subject")
    courses = pd.Series(
        {subject: course(visits) for subject, visits in by_subject}, dtype="str"
    )
    scores = read(exports.export, "subject_id", "visit", [*_SCORES, "GENOTYPE"])
    strangers = pd.Index(scores["subject"].unique()).difference(courses.index)
    courses = pd.concat([courses, pd.Series("no diagnosis at month 0", strangers)])
    for reason, count in (
        courses[~courses.isin(_LABELS)].value_counts().sort_index().items()
    ):
        notes.append(f"Excluded, {reason}: {count}.")

    label = courses[courses.isin(_LABELS)].map(_LABELS)
    sources = {
        exports.export: scores,
        exports.ptdemog: read(exports.ptdemog, "PTID", None, ["PTEDUCAT", "PTGENDER"]),
        exports.adas: read(exports.adas, "PTID", "VISCODE", ["TOTAL13"]),
    }
    baselines = []
    for path, visits in sources.items():
        baselines.append(_at_month_0(visits).reindex(label.index))
        if n_absent := baselines[-1].isna().all(axis=1).sum():
            notes.append(f"Subjects with no month 0 values in {path}: {n_absent}.")
    cells = pd.concat(baselines, axis=1)
    cells["PTGENDER"] = cells["PTGENDER"].map({1: "male", 2: "female"})
    names = {
        "PTEDUCAT": "Education (years)",
        "PTGENDER": "Gender",
        "TOTAL13": "ADAS-Cog 13",
    }
    cells = cells.rename(columns=_SCORES | names | {"GENOTYPE": "APOE4 count"})
    cells = cells.assign(converted=label).rename_axis("PTID").reset_index()
    return Table("the ADNI cohort", cells, notes=tuple(notes))


def _read(
    path: str,
    subject: str,
    visit: str | None,
    columns: Sequence[str],
    *,
    visit_column: str,
    encoding: str | None,
    notes: list[str],
) -> pd.DataFrame:
    """Subject, month and the columns, in order of time, with `bl` ahead of `sc`."""
    table = read_table(path, [subject, *columns], _MAX_ROWS, encoding=encoding)
    notes += table.notes
    if "DIAGNOSIS" in columns and (
        n := (table.keys("DIAGNOSIS") == str(NO_DIAGNOSIS)).sum()
    ):
        notes.append(
            f"Visits with DIAGNOSIS {NO_DIAGNOSIS}, which was taken as missing: {n}."
        )
    values = {name: _values(table, name) for name in columns}
    visits = pd.DataFrame({"subject": table.required(subject).str.upper(), **values})
    if visit == "VISCODE" and visit_column != "VISCODE2":
        table.find(visit_column)
    visit = next(
        (name for name in (visit_column, visit or "VISCODE") if table.has(name)), visit
    )
    if visit is None:
        # Without visits, a subject's later rows may be later in time.
        return visits.drop_duplicates("subject").assign(month=0)

    code = table.text(visit).str.lower().fillna("blank")
    month = (
        code.replace({"sc": "m0", "bl": "m0"})
        .str.extract(r"^m([0-9]+)$")[0]
        .astype(float)
    )
    if month.isna().all():
        codes = listing(code.unique())
        raise InputError(f"{path}, column {visit!r}: no code is sc, bl or mNN: {codes}")
    if month.isna().any():
        others = ", ".join(
            f"{c} ({n})" for c, n in code[month.isna()].value_counts().items()
        )
        notes.append(f"Rows of {path} with other visit codes were not used: {others}.")
    visits = visits.assign(month=month, code=code).dropna(subset="month")
    return visits.sort_values(["month", "code"], kind="stable").drop(columns="code")


def _values(table: Table, name: str) -> pd.Series:
    if name == "GENOTYPE":
        text = table.text(name, _MISSING)
        values = text.str.count("4")
        valid = text.str.fullmatch("[234] ?/ ?[234]")
    else:
        values = table.numbers(
            name, (*_MISSING, NO_DIAGNOSIS) if name == "DIAGNOSIS" else _MISSING
        )
        allowed = {"DIAGNOSIS": (NORMAL, MCI, DEMENTIA), "PTGENDER": (1, 2)}.get(name)
        valid = values.isin(allowed) if allowed else values >= 0
    if (wrong := values.notna() & ~valid).any():
        row = wrong.idxmax()
        raise table.error(
            row, name, f"{table.text(name)[row]!r} is not one of ADNI's values"
        )
    return values


def _at_month_0(visits: pd.DataFrame) -> pd.DataFrame:
    return visits[visits["month"] == 0].drop(columns="month").groupby("subject").first()


def _course(visits: pd.DataFrame, follow_up: int, keep_reverters: bool) -> str:
    """Say whether a subject converted or stayed stable, or else why they are
    excluded.
    """
    visits = visits.dropna(subset="DIAGNOSIS")
    month = visits["month"]
    diagnosis = visits["DIAGNOSIS"]
    if not (month == 0).any():
        return "no diagnosis at month 0"
    if diagnosis.iloc[0] != MCI:
        return "not MCI at month 0"
    within = diagnosis[(month > 0) & (month <= HORIZON)]
    if (within == DEMENTIA).any():
        return _CONVERTED
    if (within == NORMAL).any() and not keep_reverters:
        return "reverted to normal"
    late = diagnosis[month >= follow_up]
    if late.empty:
        return f"followed for less than {follow_up} months"
    # After a gap that spans the horizon, a change of diagnosis may have come on either
    # side of it.
    if late.iloc[0] == DEMENTIA or (late.iloc[0] == NORMAL and not keep_reverters):
        return f"diagnosis at month {HORIZON} unknown"
    return _STABLE
