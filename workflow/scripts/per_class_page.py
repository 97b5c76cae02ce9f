from deferlab.logs import logged
from deferlab.report.look import LOOK
from deferlab.report.per_class_page import write_cohort_page

with logged(snakemake.log[0]):
    LOOK.use(snakemake.params.look, snakemake.params.settings)
    write_cohort_page(snakemake.input.scores, snakemake.output[0], snakemake.params.footer)
