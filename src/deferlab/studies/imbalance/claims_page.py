"""The tables of the paper's claims: a count of each kind, and then the rows."""

import re

import pandas as pd

from deferlab.report.page import Section
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import Markup, cohort_title
from deferlab.storage import PathLike
from deferlab.studies.imbalance.claims import OURS, RERUN, STARRED, TRIAL

_KINDS = {
    RERUN: "Reruns of the authors' synthetic data",
    STARRED: "Table 2's starred comparisons, on other cohorts",
    TRIAL: "Other claims about its cohorts, on other cohorts",
    OURS: "Our own questions",
}
_VERDICTS: dict[str, Cell] = {
    "True": "holds",
    "False": Markup("does not hold", "<strong>does not hold</strong>", r"\textbf{does not hold}"),
}
_APART = (
    "The kinds are counted apart. Only a rerun can contradict the paper. Its MS, PD and AD cohorts "
    "are private, so its claims about them are tried on open cohorts of similar priors, where a "
    "failure shows only the limit of a claim's reach."
)


def claims_sections(path: PathLike) -> list[Section]:
    return [Section("The paper's claims", [_APART], claims_table(path).html())]


def claims_table(path: PathLike) -> Typeset:
    """The counts, and then a part for each kind that the run could test."""
    claims = pd.read_csv(path, dtype="str", keep_default_na=False)
    counts, parts = [], []
    for kind, name in _KINDS.items():
        found = claims[claims["kind"] == kind]
        counts.append([name, *(str((found["agrees"] == v).sum()) for v in ("True", "False", ""))])
        rows = [
            [
                re.sub(r"\w+(?= \(for)", lambda name: cohort_title(name[0]), row.claim),
                row.paper,
                row.ours,
                row.tolerance,
                _VERDICTS[row.agrees],
            ]
            for row in found[found["agrees"] != ""].itertuples()
        ]
        parts += [Part([name, "Paper", "Ours", "Tolerance", "Verdict"], rows)] if rows else []
    summary = Part(["Kind", "Hold", "Do not hold", "Not run"], counts)
    reasons = claims.loc[claims["reason"] != "", "reason"].value_counts()
    note = " ".join(f"{n} claims were not judged, because {why}." for why, n in reasons.items())
    return Typeset("The paper's claims", [summary, *parts], note)
