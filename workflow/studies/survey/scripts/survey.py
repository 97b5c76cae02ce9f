from collections import defaultdict

from deferlab.logs import logged, tell
from deferlab.selective.methods import named_methods
from deferlab.storage import write_csv
from deferlab.studies.survey.analysis import (
    cross_validated,
    findings,
    measured,
    phase_boundary,
)
from deferlab.studies.survey.cohorts import cells
from deferlab.studies.survey.contests import wins_and_losses

with logged(snakemake.log[0]):
    output = snakemake.output
    surveyed = list(cells())
    fitted = [cross_validated(cell.dataset) for cell in surveyed]
    table = measured(surveyed, fitted)
    write_csv(table, output.cells)
    write_csv(findings(table), output.findings)
    write_csv(phase_boundary(), output.boundary)

    by_cohort = defaultdict(list)
    for cell, predictions in zip(surveyed, fitted, strict=True):
        by_cohort[cell.cohort].append(predictions)
    subjects = named_methods(snakemake.params.subjects, snakemake.params.added)
    wins = wins_and_losses(by_cohort, subjects)
    write_csv(wins, output.wins)
    for row in wins.dropna(subset="reason").itertuples():
        tell(f"The survey leaves out {row.method}. tables/tableS7.md says why.")
