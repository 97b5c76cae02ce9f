from deferlab.logs import logged
from deferlab.storage import write_csv
from deferlab.studies.imbalance.protocol import pipeline_table
from deferlab.studies.imbalance.summaries import formulas

with logged(snakemake.log[0]):
    write_csv(formulas(), snakemake.output.formulas)
    write_csv(pipeline_table(snakemake.params.settings), snakemake.output.pipeline)
