"""`deferlab monitor`: whether the lists of some months kept their limits."""

import json
from pathlib import Path
from typing import Any

from deferlab.commands.console import check_outputs, conclude
from deferlab.errors import InputError
from deferlab.storage import write_json, written_together
from deferlab.triage import monitoring
from deferlab.triage.list_history import Lists
from deferlab.triage.monitoring import BROKEN, BROKEN_UNLESS, CHANGED, QUIET

FORMAT_VERSION = 1
_STATUS = {QUIET: 0, BROKEN: 3, CHANGED: 3, BROKEN_UNLESS: 4}
_ARGUMENTS = ("decision", "y", "batch", "by", "audit", "drawn")
_FILES = ("report.html", "monitor.json", "figures/history.png", "figures/history.pdf")


def monitor(lists: Lists, cutoffs_file: Path, out: Path) -> int:
    """Returns the exit status."""
    files = [source.file for source in (*lists.sources, lists.outcomes_file) if source]
    check_outputs([out / name for name in _FILES], cutoffs_file, *files)
    if len({source.file.resolve() for source in lists.sources}) < len(lists.sources):
        raise InputError("a list is named twice")
    if lists.outcomes_file and not (lists.id and lists.outcome):
        raise InputError("--outcomes needs --outcome, and --id to join it to the lists")
    rows = lists.read()
    found = monitoring.monitor(lists.cutoffs, **{name: rows[name] for name in _ARGUMENTS})

    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report import monitor_page

    verdict = monitor_page.verdict_section(found, lists, len(rows))
    with written_together(out, _FILES) as folder:
        monitor_page.write(found, lists, verdict, folder)
        write_json(_record(found, lists.cutoffs.id), folder / "monitor.json")
    lines = [verdict.lead, "", monitor_page.shares(found, lists).text(), "", *verdict.paragraphs]
    conclude(lines + lists.notes, verdict.warnings, f"The report is {out / 'report.html'}")
    return _STATUS[found.verdict]


def _record(found: monitoring.Monitored, cutoffs: str) -> dict[str, Any]:
    """Each measure's gravest level: the first to raise an alarm, or else the nearest to one."""
    summary = found.summary.sort_values(["alarm_row", "evidence"], ascending=[True, False])
    summary = summary.assign(**summary.filter(like="alarm_batch").astype("str"))
    watches = json.loads(summary.to_json(orient="records", double_precision=15))
    record = {"format_version": FORMAT_VERSION, "verdict": found.verdict, "cutoffs": cutoffs}
    record |= {name: {"evidence": None, "alarm_row": None} for name in ("missed", "false_alarm")}
    record |= {watch["measure"]: watch for watch in reversed(watches)}
    return record | {"levels": [watch for watch in watches if watch["level"]]}
