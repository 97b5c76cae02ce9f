from deferlab.logs import logged
from deferlab.selective.methods import COMPARED, Method
from deferlab.storage import write_csv
from deferlab.studies.imbalance import summaries

with logged(snakemake.log[0]):
    pooled = summaries.read_grid(snakemake.params.conditions, snakemake.input)
    methods = [*COMPARED, *(Method(**entry) for entry in snakemake.params.added)]
    curves = summaries.grid_curves(pooled, snakemake.params.rates, methods)
    summary = summaries.grid_summary(
        pooled, curves, methods, snakemake.params.headline_rate
    )
    write_csv(curves, snakemake.output.curves)
    write_csv(summary, snakemake.output.summary)
    write_csv(summaries.phase_diagram(summary), snakemake.output.phase_diagram)
    write_csv(summaries.scaling(summary), snakemake.output.scaling)
