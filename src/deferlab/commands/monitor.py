"""`deferlab monitor`: whether the lists of some months kept their limits."""

import json
from pathlib import Path
from typing import Any

from deferlab.commands.console import check_outputs, conclude
from deferlab.errors import InputError
from deferlab.files.outcomes import OutcomeColumn
from deferlab.selective.cutoffs import Cutoffs
from deferlab.storage import write_json, written_together
from deferlab.triage.list_history import Lists
from deferlab.triage.monitoring import Monitored, State, check_waiting, watch_lists
from deferlab.triage.rule_outcome import with_the_rules_horizon

FORMAT_VERSION = 1
_STATUS = {State.QUIET: 0, State.BROKEN: 3, State.CHANGED: 3, State.CANNOT_TELL: 4}
_FILES = ("report.html", "monitor.json", "figures/history.png", "figures/history.pdf")


def monitor(lists: Lists, cutoffs_file: Path, *, wait: int | None, out: Path) -> int:
    """Write the monitor's page and its JSON, and give the exit status."""
    files = [source.file for source in (*lists.sources, lists.outcomes_file) if source]
    check_outputs([out / name for name in _FILES], cutoffs_file, *files)
    if lists.outcome:
        lists.outcome = _at_the_horizon(lists.outcome, lists.cutoffs)
    _check_options(lists, wait)
    found = watch_lists(
        lists.cutoffs, lists.read(), wait=wait, others_negative=lists.others_negative
    )

    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report import monitor_page

    found = monitor_page.without_small_levels(found)
    verdict = monitor_page.verdict_section(found, lists)
    with written_together(out, _FILES) as folder:
        monitor_page.write(found, lists, verdict, folder)
        write_json(_record(found, lists.cutoffs.id), folder / "monitor.json")
    table = (
        [] if found.summary.empty else [monitor_page.shares(found, lists).text(), ""]
    )
    lines = [verdict.lead, "", *table, *verdict.paragraphs, *lists.notes]
    conclude(lines, verdict.warnings, f"The report is {out / 'report.html'}")
    return _STATUS[found.verdict]


def _at_the_horizon(outcome: OutcomeColumn, cutoffs: Cutoffs) -> OutcomeColumn:
    outcome = with_the_rules_horizon(outcome, cutoffs)
    if outcome.time and not outcome.horizon:
        raise InputError(
            "this rule records no horizon, so leave out --time, and give a column of "
            "the outcome itself"
        )
    has_horizon = cutoffs.provenance.has_horizon
    if has_horizon and not (outcome.time or outcome.is_at_horizon):
        raise InputError(
            f"this rule's outcome has a horizon. If {outcome.name} is already the "
            "outcome at that horizon, say so with --at-horizon"
        )
    return outcome


def _check_options(lists: Lists, wait: int | None) -> None:
    if len({source.file.resolve() for source in lists.sources}) < len(lists.sources):
        raise InputError("a list is named twice")
    if lists.outcomes_file and not (lists.id and lists.outcome):
        raise InputError("--outcomes needs --outcome, and --id to join it to the lists")
    if lists.audit and lists.others_negative:
        raise InputError(
            "--others-negative gives every patient an outcome: leave out --audit"
        )
    check_waiting(
        lists.cutoffs,
        wait=wait,
        others_negative=lists.others_negative,
        has_dates=bool(lists.date),
        has_outcomes=bool(lists.outcome),
    )


def _record(found: Monitored, cutoffs: str) -> dict[str, Any]:
    """Give each measure's gravest level: the first to raise an alarm, or else the
    nearest.
    """
    watches = []
    if not found.summary.empty:
        summary = found.summary.sort_values(
            ["alarm_row", "evidence"], ascending=[True, False]
        )
        summary = summary.assign(**summary.filter(like="alarm_batch").astype("str"))
        watches = json.loads(summary.to_json(orient="records", double_precision=15))
    record: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "verdict": found.verdict,
        "cause": found.cause,
        "cutoffs": cutoffs,
    }
    record |= {
        name: {"evidence": None, "alarm_row": None}
        for name in ("missed", "false_alarm")
    }
    record |= {watch["measure"]: watch for watch in reversed(watches)}
    return record | {"levels": [watch for watch in watches if watch["level"]]}
