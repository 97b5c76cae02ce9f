from deferlab.logs import logged
from deferlab.storage import write_csv
from deferlab.studies.beyond.costs import costs
from deferlab.studies.summaries import read_grid

with logged(snakemake.log[0]):
    write_csv(costs(read_grid(snakemake.params.conditions, snakemake.input)), snakemake.output[0])
