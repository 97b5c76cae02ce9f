"""The time and memory of a run's costly rules, from Snakemake's benchmarks."""

from pathlib import Path

import pandas as pd

from deferlab.report.page import Section
from deferlab.report.typeset import Part, Typeset

_NOTE = (
    "These are of each job's last run in this folder, in which it may have reused "
    "members. Snakemake samples a long job's CPU time and memory only every 30 "
    "seconds, so both may be low. On SLURM, ask for more than the longest job's time "
    "and the largest memory."
)


def cost_sections(folder: Path) -> list[Section]:
    """Sum up a folder that has a folder of benchmarks for each rule, if it has any."""
    rows = []
    for rule in sorted(folder.glob("*/")):
        if not (paths := list(rule.rglob("*.tsv"))):
            continue
        jobs = pd.concat(pd.read_csv(path, sep="\t", na_values="-") for path in paths)
        figures = (
            jobs["cpu_time"].sum(min_count=1),
            jobs["s"].max(),
            jobs["max_rss"].max(),
        )
        cells = ["" if pd.isna(figure) else f"{figure:,.0f}" for figure in figures]
        rows.append([rule.name, f"{len(paths):,}", *cells])
    header = [
        "Rule",
        "Jobs",
        "CPU seconds, in all",
        "Longest job, seconds",
        "Largest memory, MB",
    ]
    table = Typeset("", [Part(header, rows)], _NOTE)
    return [Section("Time and memory", table=table.html())] if rows else []
