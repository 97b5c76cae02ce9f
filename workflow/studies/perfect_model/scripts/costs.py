from deferlab.logs import logged
from deferlab.storage import write_csv
from deferlab.studies.imbalance.summaries import read_grid
from deferlab.studies.perfect_model.analysis import costs

with logged(snakemake.log[0]):
    write_csv(
        costs(read_grid(snakemake.params.conditions, snakemake.input)),
        snakemake.output[0],
    )
