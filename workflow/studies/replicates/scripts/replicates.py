from deferlab.logs import logged
from deferlab.studies.imbalance.summaries import read_grid
from deferlab.studies.replicates.analysis import write_summary

with logged(snakemake.log[0]):
    pooled = read_grid(snakemake.params.conditions, snakemake.input)
    output = snakemake.output
    write_summary(pooled, snakemake.params.settings, output.summary, output.manifest)
