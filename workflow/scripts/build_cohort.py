from deferlab.data.cohorts import build_cohort
from deferlab.logs import logged, logger

with logged(snakemake.log[0]):
    dataset = build_cohort(snakemake.params.entry)
    for note in dataset.notes:
        logger.info(note)
    dataset.write(snakemake.output[0])
