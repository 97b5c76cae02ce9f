from deferlab.logs import logged
from deferlab.report.per_class_page import write_cohort_page

with logged(snakemake.log[0]):
    write_cohort_page(snakemake.input.scores, snakemake.output[0], snakemake.params.footer)
