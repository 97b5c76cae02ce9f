from deferlab.data.grid import Condition
from deferlab.logs import logged
from deferlab.selective import summaries
from deferlab.storage import read_parquet, write_csv

with logged(snakemake.log[0]):
    conditions = [Condition(*values) for values in snakemake.params.conditions]
    pooled = dict(zip(conditions, map(read_parquet, snakemake.input), strict=True))
    curves = summaries.grid_curves(pooled, snakemake.params.rates)
    summary = summaries.grid_summary(pooled, curves)
    write_csv(curves, snakemake.output.curves)
    write_csv(summary, snakemake.output.summary)
    write_csv(summaries.phase_diagram(summary), snakemake.output.phase_diagram)
    write_csv(summaries.scaling(summary), snakemake.output.scaling)
