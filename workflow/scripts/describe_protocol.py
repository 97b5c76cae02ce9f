from deferlab.logs import logged
from deferlab.report.protocol import pipeline_table
from deferlab.storage import write_csv
from deferlab.studies.summaries import formulas

with logged(snakemake.log[0]):
    write_csv(formulas(), snakemake.output.formulas)
    write_csv(pipeline_table(snakemake.params.settings), snakemake.output.pipeline)
