from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort, refuse_copies
from deferlab.logs import logged, logger

with logged(snakemake.log[0]):
    entry = Cohort.model_validate(snakemake.params.entry)
    dataset = build_cohort(entry)
    # A file that another workflow made was not there to be checked before the run.
    if not entry.from_earlier_archive:
        refuse_copies(dataset)
    for note in (*dataset.notes, *dataset.warnings):
        logger.info(note)
    dataset.write(snakemake.output[0])
