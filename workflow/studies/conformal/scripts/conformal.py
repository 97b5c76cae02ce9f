from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.storage import write_csv
from deferlab.studies.conformal.analysis import compared
from deferlab.studies.imbalance.summaries import read_grid

with logged(snakemake.log[0]):
    files = snakemake.input
    params = snakemake.params
    cohorts = map(Predictions.read, files.cohorts)
    grid = read_grid(params.conditions, files.grid)
    write_csv(compared(cohorts, grid, params.seed), snakemake.output[0])
