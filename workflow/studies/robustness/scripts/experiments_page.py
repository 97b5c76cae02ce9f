import pandas as pd

from deferlab.launch.drawing_job import drawing_job
from deferlab.report.per_class_page import write_cohort_page
from deferlab.studies.robustness.exhibits import experiment_exhibits

with drawing_job(snakemake):
    more = experiment_exhibits(*map(pd.read_csv, snakemake.input.experiments))
    write_cohort_page(
        snakemake.input.scores,
        snakemake.output[0],
        footer=snakemake.params.footer,
        more=more,
    )
