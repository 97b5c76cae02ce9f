"""The monitor's verdict in words, and its page, which holds no patient's row."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deferlab.report.exhibit import Exhibit
from deferlab.report.page import Section, Tone, write_page
from deferlab.report.palette import (
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    WIDTH,
    literal,
)
from deferlab.report.style import legend_below, panels, styled
from deferlab.report.typeset import Part, Typeset
from deferlab.report.wording import percent
from deferlab.selective.levels import SMALLEST_SHOWN
from deferlab.selective.verdicts import LIMIT_NAMES
from deferlab.triage.list_history import Lists
from deferlab.triage.monitoring import Monitored, State
from deferlab.triage.promise import instructions, limit_as_text

_MOST_BLANK = 0.05
_SHARES = {"missed": "Positives cleared", "false_alarm": "Negatives flagged"}
_NO_PROOF = (
    "No alarm is not proof of safety: a limit can be broken for months before the "
    "evidence is enough. Treatment that prevents the outcome also changes who counts "
    "as positive."
)
_NO_OUTCOMES = (
    "With no outcomes, only the shares cleared and flagged are watched. A harmless "
    "change of prevalence moves them too, and outcomes can change while they do not."
)
_EVIDENCE = (
    "The evidence grows while errors come more often than the limit allows, and an "
    "alarm is raised when it reaches the amount needed. An alarm then stays, even if "
    "the evidence falls again. A share counts all patients so far, so it can be under "
    "its limit although recent months are over it."
)
_CAPTION = (
    "On the left is each share over all patients so far, once there are ten, against "
    "its dotted limit. On the right is the evidence that it is above that limit. The "
    "thick line counts blank outcomes in the rule's favour, and raises the alarm if it "
    "reaches the dotted line. The thin line is a second test, which leaves blanks out, "
    "and counts a patient again who came back with another outcome. If only the thin "
    "line gets there, the verdict is that the monitor cannot tell."
)


def without_small_levels(found: Monitored) -> Monitored:
    """Leave out each level with too few patients to show, unless it raised the
    alarm.
    """
    summary = found.summary
    if summary.empty:
        return found
    is_small = (summary["level"] != "") & (summary["patients"] < SMALLEST_SHOWN)
    summary = summary[~is_small | summary["alarm_row"].notna()]
    history = found.history[found.history["level"].isin(summary["level"])]
    return replace(found, summary=summary, history=history)


def verdict_section(found: Monitored, lists: Lists) -> Section:
    """Put the verdict in words, with the counts and with what it assumes."""
    cutoffs = lists.cutoffs
    doubts = [*cutoffs.provenance.doubts, *lists.doubts]
    is_censored = cutoffs.provenance.bias
    if not lists.outcome and (cutoffs.basis.grouped or is_censored):
        doubts.append(
            "the stored shares count repeated rows, or leave out the censored"
        )
    risk = f"{cutoffs.asked.total_risk:.1%}"
    text = [_counts(found, lists), _EVIDENCE, _NO_PROOF]
    if not doubts:
        holds = "the limits hold" if lists.outcome else "the patients do not change"
        text.append(
            f"While {holds}, the chance of ever raising an alarm is at most {risk}."
        )
    return Section(
        "The verdict",
        text,
        table="" if found.summary.empty else Typeset("", [shares(found, lists)]).html(),
        warnings=[
            f"An alarm may be false more often than {risk}, because {why}."
            for why in doubts
        ],
        lead=_lead(found, lists),
        tone=_tone(found, lists),
    )


def _counts(found: Monitored, lists: Lists) -> str:
    sentences = [f"There are {found.n_patients:,} patients."]
    if found.n_not_due:
        sentences.append(
            f"Another {found.n_not_due:,} rows are not yet due, and were left out."
        )
    if not lists.outcome:
        sentences.append(_NO_OUTCOMES)
    elif not found.summary.empty:
        levels = found.summary.drop_duplicates("level")
        sentences.append(
            f"{levels['blank'].sum():,} of {levels['followed'].sum():,} outcomes are "
            "still blank."
        )
    return " ".join(sentences)


def _lead(found: Monitored, lists: Lists) -> str:
    if found.verdict is State.CANNOT_TELL:
        return f"The monitor cannot tell whether the limits hold. {found.cause}"
    if found.verdict is not State.QUIET:
        return _alarm(found, lists)
    if not lists.outcome:
        return (
            "No change in the patients has shown. With no outcomes, the limits are "
            "untested."
        )
    if (blank := _share_blank(found)) > _MOST_BLANK:
        return (
            f"No alarm has been raised, but that says little, since up to {blank:.0%} "
            "of the outcomes are blank."
        )
    return "There is no alarm so far."


def _alarm(found: Monitored, lists: Lists) -> str:
    """Name every limit that is broken or, with no outcomes, the first change."""
    alarms = found.summary.dropna(subset="alarm_row").sort_values("alarm_row")
    sentences = []
    for alarm in alarms.itertuples():
        where = f" where {lists.cutoffs.by} is {alarm.level}" if alarm.level else ""
        when = f"The alarm was raised {_when(alarm.alarm_batch, lists)}."
        if found.verdict is State.CHANGED:
            more = _name(alarm.measure).lower()
            return f"The patients have changed{where}: more are {more}. {when}"
        limit = LIMIT_NAMES[alarm.measure]
        sentences.append(f"The limit on {limit} is broken{where}. {when}")
    return " ".join(sentences)


def _tone(found: Monitored, lists: Lists) -> Tone:
    if found.verdict is State.BROKEN:
        return Tone.BAD
    is_reassuring = found.verdict is State.QUIET and lists.outcome
    return (
        Tone.GOOD if is_reassuring and _share_blank(found) <= _MOST_BLANK else Tone.OPEN
    )


def _share_blank(found: Monitored) -> float:
    """Give the share of blank outcomes in the level that has the most."""
    return float((found.summary["blank"] / found.summary["followed"]).fillna(0).max())


def _when(batch: Any, lists: Lists) -> str:
    if pd.isna(batch):
        return "none"
    return (
        f"on {batch:%Y-%m-%d}"
        if lists.date
        else f"at {lists.sources[int(batch) - 1].file.name}"
    )


def _name(measure: str) -> str:
    return _SHARES.get(measure) or measure.replace("_", " ").capitalize()


def shares(found: Monitored, lists: Lists) -> Part:
    """Tabulate each watched share, with its limit and its evidence."""
    rows = []
    for row in found.summary.itertuples():
        name = _name(row.measure) + (row.level and f", {lists.cutoffs.by} {row.level}")
        counts = (
            f"{row.counted:,} of {row.watched:,}",
            f"{row.share:.1%}" if row.watched else "",
        )
        evidence = f"{row.evidence:,.2f}" if row.evidence < 1e6 else "over a million"
        alarm = f"{row.alarm_at:.0f}", _when(row.alarm_batch, lists)
        rows.append([name, *counts, limit_as_text(row.limit), evidence, *alarm])
    return Part(
        ["Watched", "Count", "Share", "Limit", "Evidence", "Needed", "Alarm"], rows
    )


def write(found: Monitored, lists: Lists, verdict: Section, folder: Path) -> None:
    """Write the page, and its figure if there is anything to draw."""
    sections = [verdict]
    if not found.history.empty:
        drawn = Exhibit(
            "history",
            "Over time",
            caption=_CAPTION,
            content=_history(found.history, lists),
        )
        sections.append(drawn.write(folder))
    about = f"{instructions(lists.cutoffs)} The cut-offs' ID is {lists.cutoffs.id}."
    sections.append(Section("The lists", [about, *lists.notes]))
    write_page("Do the limits still hold?", sections, folder / "report.html")


@styled
def _history(history: pd.DataFrame, lists: Lists) -> Figure:
    measures = history.groupby("measure", sort=False)
    handles = {}
    figure, grid = panels(
        len(measures), 2, (WIDTH, 0.6 + 2 * len(measures)), sharex=True
    )
    colours = dict(
        zip(history["level"].unique(), cycle((BLUE, RED, GREEN, PURPLE, ORANGE, SKY)))
    )
    for (left, right), (measure, of_measure) in zip(grid, measures, strict=True):
        for level, rows in of_measure.groupby("level", sort=False):
            when = rows["batch"]
            colour = colours[level]
            marker = "." if len(rows) < 40 else ""
            share = rows["share"].where(rows["watched"] >= SMALLEST_SHOWN)
            (handles[level],) = left.plot(when, share, marker=marker, color=colour)
            handles[level].set_label(literal(f"{lists.cutoffs.by}: {level}"))
            own = colour if of_measure["limit"].nunique() > 1 else "black"
            left.axhline(rows["limit"].iloc[0], color=own, linestyle=":")
            # More would only flatten the rest.
            evidence = rows.filter(like="evidence").clip(upper=1e12)
            right.plot(when, evidence["evidence"], marker=marker, color=colour)
            right.plot(when, evidence["second_evidence"], color=colour, linewidth=0.6)
        right.axhline(of_measure["alarm_at"].iloc[0], color="black", linestyle=":")
        right.set(ylabel="Evidence", yscale="log")
        right.minorticks_off()
        left.set(ylabel=_name(str(measure)), ylim=(0, 1.1 * left.get_ylim()[1]))
        left.yaxis.set_major_formatter(lambda share, _: percent(share))
    for axes in grid[-1]:
        axes.set_xlabel("Date of the decision" if lists.date else "List")
        axes.tick_params(axis="x", rotation=30 if lists.date else 0)
    if lists.cutoffs.by:
        legend_below(figure, handles.values())
    return figure
