from deferlab.logs import logged
from deferlab.storage import write_csv
from deferlab.studies.survey.analysis import findings, measured, phase_boundary
from deferlab.studies.survey.cohorts import cells

with logged(snakemake.log[0]):
    table = measured(cells())
    write_csv(table, snakemake.output.cells)
    write_csv(findings(table), snakemake.output.findings)
    write_csv(phase_boundary(), snakemake.output.boundary)
