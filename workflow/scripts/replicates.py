from deferlab.logs import logged
from deferlab.studies.beyond.replicates import write_summary
from deferlab.studies.summaries import read_grid

with logged(snakemake.log[0]):
    pooled, output = read_grid(snakemake.params.conditions, snakemake.input), snakemake.output
    write_summary(pooled, snakemake.params.settings, output.summary, output.manifest)
