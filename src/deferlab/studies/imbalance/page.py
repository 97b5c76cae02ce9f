"""The workflow's report, assembled from the figures and tables on disk."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from deferlab.predictions import Predictions
from deferlab.report.page import Section
from deferlab.report.typeset import Part, Typeset
from deferlab.report.wording import Markup, cohort_title, in_numerical_order
from deferlab.storage import PathLike
from deferlab.studies.imbalance.claim import (
    FAILS,
    HOLDS,
    KINDS,
    NOT_RUN,
    RERUN,
    STAND_INS,
    STARRED,
    TRIAL,
    VERDICTS,
    place,
)

_MAIN_TEXT = ("fig1", "fig2", "table1", "fig3", "fig4", "fig5", "fig6", "table2")
PAPER = {
    "The paper, by Endrizzi et al. "
    "(arXiv:2610.37561)": "https://arxiv.org/abs/2610.37561"
}


def in_order(exhibits: Mapping[str, Section]) -> list[Section]:
    """Order the exhibits: the main text, the appendices, and then our own."""
    main = [name for name in _MAIN_TEXT if name in exhibits]
    rest = sorted(exhibits.keys() - main, key=in_numerical_order)
    parts = {
        "The paper's main figures and tables": main,
        "Its appendices": [name for name in rest if "S" not in name],
        "Beyond the paper": [name for name in rest if "S" in name],
    }
    return [
        exhibits[name]._replace(part=part)
        for part, names in parts.items()
        for name in names
    ]


def data_section(
    cohorts: Iterable[Predictions], conditions: Iterable[Predictions]
) -> Section:
    """Say who is in each pooled table, and who is not."""
    paragraphs = []
    for pooled in cohorts:
        counts = (
            f"{cohort_title(pooled.name)}: {len(pooled)} rows evaluated, "
            f"{pooled.y.sum()} of them positive; {pooled.untested} more fell in no "
            "test set."
        )
        paragraphs.append(" ".join([counts, *pooled.notes]))
    if untested := [pooled.untested for pooled in conditions]:
        paragraphs.append(
            f"Synthetic data sets: {len(untested)}. In {sum(map(bool, untested))} of "
            f"them, up to {max(untested)} rows fell in no test set and are left out."
        )
    return Section("The data", paragraphs)


def provenance_section(path: PathLike) -> Section:
    """Say which commit, preset and versions made the run."""
    record = json.loads(Path(path).read_bytes())
    config = record["config"]
    versions = ", ".join(
        f"{name} {version}" for name, version in record["versions"].items()
    )
    commit = record["commit"] or "unknown"
    run = f"Preset {config['preset']}, {config['engine']} engine, commit {commit}."
    if commits := record.get("archive_commits"):
        run += f" The archived predictions were made at {', '.join(commits)}."
    return Section(
        "Provenance", [run, f"{versions}.", "provenance.json holds the whole config."]
    )


_BOLD = {FAILS: Markup(FAILS, f"<strong>{FAILS}</strong>", rf"\textbf{{{FAILS}}}")}
_APART = (
    "Only a rerun on the authors' synthetic data can contradict the paper. Its cohorts "
    "of multiple sclerosis (MS), Parkinson's disease (PD) and Alzheimer's disease (AD) "
    "are private. So its claims about them are tried on open cohorts of similar "
    "prevalence, where a failure shows only that a claim does not reach those "
    "patients. A comparison that is not significant counts as unclear."
)


def how_much_reproduced(path: PathLike) -> str:
    """Count the paper's claims that hold, from the file of their verdicts."""
    claims = pd.read_csv(path, dtype="str", keep_default_na=False)
    judged = claims[claims["verdict"] != NOT_RUN]
    kinds = {
        "On their own synthetic data": [RERUN],
        "On open cohorts, which stand in for their private ones": [STARRED, TRIAL],
    }
    counts = []
    for words, chosen in kinds.items():
        verdicts = judged.loc[judged["kind"].isin(chosen), "verdict"]
        if len(verdicts):
            counts.append(
                f"{words}, {(verdicts == HOLDS).sum()} of {len(verdicts)} claims hold."
            )
    if not counts:
        return (
            "This run's settings differ from the paper's, so none of its claims is "
            "judged."
        )
    return " ".join(["This run tests the claims of Endrizzi et al.", *counts])


def claims_sections(path: PathLike) -> list[Section]:
    """Give the section on the paper's claims, from the file of their verdicts."""
    return [Section("The paper's claims", [_APART], claims_table(path).html())]


def claims_table(path: PathLike) -> Typeset:
    """Typeset the counts of verdicts, and then each kind of claim that was tested."""
    claims = pd.read_csv(path, dtype="str", keep_default_na=False)
    counts = []
    parts = []
    for kind, name in KINDS.items():
        found = claims[claims["kind"] == kind]
        verdicts = found["verdict"].tolist()
        counts.append([name, *(str(verdicts.count(v)) for v in VERDICTS)])
        rows = []
        for row in found[found["verdict"] != NOT_RUN].itertuples():
            claim = row.claim
            for cohort in STAND_INS:
                claim = claim.replace(
                    place(cohort), place(cohort, cohort_title(cohort))
                )
            verdict = _BOLD.get(row.verdict, row.verdict)
            rows.append([claim, row.paper, row.ours, row.tolerance, verdict])
        parts += (
            [Part([name, "Paper", "Ours", "Tolerance", "Verdict"], rows)]
            if rows
            else []
        )
    summary = Part(["Kind", "Hold", "Unclear", "Do not hold", "Not run"], counts)
    reasons = claims.loc[claims["reason"] != "", "reason"].value_counts()
    note = " ".join(
        f"{n} claims were not judged, because {why}." for why, n in reasons.items()
    )
    return Typeset("The paper's claims", [summary, *parts], note)
