"""The verdicts on a rule's limits, in words, with which the terminal and the page
lead.
"""

from typing import Any

import pandas as pd

from deferlab.assessment.decision_table import (
    hidden_levels,
    shown_subgroups,
    without_hidden,
)
from deferlab.assessment.limits import Trial
from deferlab.report.page import Section, Tone
from deferlab.report.typeset import Part, Typeset
from deferlab.selective.verdicts import LIMIT_NAMES, Verdict, why_refused
from deferlab.triage.promise import limit_as_text

_ERRORS = {
    "missed": "positive patients cleared",
    "false_alarm": "negative patients flagged",
}
_TONES = {Verdict.BROKEN: Tone.BAD, Verdict.KEPT: Tone.GOOD}
_IF_BROKEN = (
    "Before using the model for patients like these, set cut-offs on some of them."
)
_KEY = (
    "A limit is kept if its whole 95% interval is below it, broken if the whole "
    "interval is above it, and otherwise not settled: more patients are needed to tell."
)


def verdict_section(trial: Trial, title: str) -> Section:
    """Say whether each limit held, and give the counts behind that."""
    gravest = Verdict(trial.promised["verdict"].iloc[0])
    shown = without_hidden(trial.promised, trial.cases).sort_index()
    text = [_sentence(row) for row in shown.itertuples()]
    if gravest is Verdict.BROKEN:
        broken = trial.cutoffs.provenance.broken_limits
        text.append(why_refused(broken) if broken else _IF_BROKEN)
    text += _left_out(trial)
    if trial.is_new.any():
        subgroups = _subgroups(trial)
        is_promised = subgroups["by"] == trial.cutoffs.column_among(trial.cases)
        text += _of_subgroups(subgroups[~is_promised])
    key = Typeset("", [], _KEY).html()
    return Section(
        title, text, key, lead=_headline(trial), tone=_TONES.get(gravest, Tone.OPEN)
    )


def subgroup_sections(trial: Trial) -> list[Section]:
    """Tabulate the verdicts in each subgroup that may be shown."""
    rows: list[list[str]] = []
    for (by, level), block in _subgroups(trial).groupby(["by", "level"], sort=False):
        rows.append([f"{by}: {level}"])
        rows += [
            [
                _ERRORS[row.measure].capitalize(),
                limit_as_text(row.limit),
                _found(row),
                row.verdict,
            ]
            for row in block.itertuples()
        ]
    table = Typeset(
        "", [Part(["Subgroup", "Limit", "Found (95% interval)", "Verdict"], rows)]
    )
    return [Section("The limits in each subgroup", table=table.html())] if rows else []


def _headline(trial: Trial) -> str:
    """Give each limit's gravest verdict, among everyone and in the levels
    promised it.
    """
    gravest = trial.promised.drop_duplicates("measure")
    cutoffs = trial.cutoffs
    is_biased = cutoffs.provenance.bias
    noun = "target" if cutoffs.provenance.is_pooled or is_biased else "limit"
    if (
        len(gravest) == 2
        and gravest["verdict"].nunique() == 1
        and not gravest["by"].any()
    ):
        return f"Both {noun}s are {gravest['verdict'].iloc[0]}."
    hidden = hidden_levels(trial.cases)
    sentences = []
    for row in gravest.itertuples():
        where = f" where {row.by} is {row.level}" if row.by else ""
        if (row.by, row.level) in hidden:
            where = f" in a level of {row.by} that is not shown"
        sentences.append(
            f"The {noun} on {LIMIT_NAMES[row.measure]} is {row.verdict}{where}."
        )
    return " ".join(sentences)


def _sentence(row: Any) -> str:
    errors = _ERRORS[row.measure]
    subject = (
        f"Where {row.by} is {row.level}, {errors}" if row.by else errors.capitalize()
    )
    return (
        f"{subject}: {_found(row)}. At most {limit_as_text(row.limit)} is allowed, and "
        f"the verdict is: {row.verdict}."
    )


def _found(row: Any) -> str:
    if not row.patients:
        return "no new patient to count"
    interval = f"{row.share_low:.1%} to {row.share_high:.1%}"
    if row.share_high == 0:
        interval = "the rule has no such cut-off"
    return f"{row.wrong:,} of {row.patients:,}, or {row.share:.1%} ({interval})"


def _left_out(trial: Trial) -> list[str]:
    if trial.why_untested:
        return [f"These patients cannot test the rule, because {trial.why_untested}."]
    lines = []
    if not trial.is_new.all():
        causes = {
            "trained the model": trial.is_trained,
            "set the cut-offs": trial.is_set_on,
        }
        counts = " and ".join(
            f"{rows.sum():,} {why}" for why, rows in causes.items() if rows.any()
        )
        lines.append(
            f"Of the {len(trial.cases):,} rows, {counts}. Those patients cannot test "
            "the rule, and no verdict counts them."
        )
    known_rows = trial.cutoffs.provenance.rows
    if trial.is_new.any() and not (known_rows and known_rows.values):
        lines.append(
            "These verdicts assume that none of these patients set the cut-offs, since "
            "no file of patients is at hand to check that."
        )
    if trial.cases.groups is not None:
        lines.append(
            "A patient counts once, as wrongly decided if any of their rows is."
        )
    return lines


def _subgroups(trial: Trial) -> pd.DataFrame:
    return shown_subgroups(trial.table, trial.cases)


def _of_subgroups(table: pd.DataFrame) -> list[str]:
    if table.empty:
        return []
    counts = table["verdict"].value_counts()
    tallied = (Verdict.KEPT, Verdict.NOT_SETTLED, Verdict.BROKEN)
    tally = ", ".join(f"{counts.get(verdict, 0)} {verdict}" for verdict in tallied)
    broken = table[table["verdict"] == Verdict.BROKEN].itertuples()
    return [
        f"Subgroups looked at: {len(table.drop_duplicates(['by', 'level']))}, with the "
        f"verdicts {tally}. They were promised nothing, and among many, one can look "
        "broken by chance.",
        *map(_sentence, broken),
    ]
