from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.logs import logged, logger

with logged(snakemake.log[0]):
    dataset = build_cohort(Cohort.model_validate(snakemake.params.entry))
    for note in (*dataset.notes, *dataset.warnings):
        logger.info(note)
    dataset.write(snakemake.output[0])
