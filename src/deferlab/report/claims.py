"""The report's table of the paper's claims."""

import pandas as pd

from deferlab.report.page import Section
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import Markup
from deferlab.storage import PathLike

_VERDICTS: dict[str, Cell] = {
    "True": "holds",
    "False": Markup("does not hold", "<strong>does not hold</strong>", r"\textbf{does not hold}"),
    "": "not run",
}


def claims_sections(path: PathLike) -> list[Section]:
    claims = pd.read_csv(path, dtype="str", keep_default_na=False)
    rows = [
        [c.claim, c.paper, c.ours, c.tolerance, _VERDICTS[c.agrees]] for c in claims.itertuples()
    ]
    part = Part(["Claim", "Paper", "Ours", "Tolerance", "Verdict"], rows)
    counts = claims["agrees"].value_counts()
    summary = (
        f"Of the claims that this run can test, {counts.get('True', 0)} hold and "
        f"{counts.get('False', 0)} do not. The paper's MS, PD and AD cohorts are private, "
        "so its cohort claims are tried on open cohorts of similar priors."
    )
    return [Section("The paper's claims", [summary], Typeset("", [part]).html())]
