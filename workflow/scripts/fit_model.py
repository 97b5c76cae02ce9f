from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged, logger, tell
from deferlab.model.kept_copies import save_and_keep
from deferlab.model.summary import summary_of_fit
from deferlab.model.training import fit_model

with logged(snakemake.log[0]):
    cohort = CohortData.read(Cohort.model_validate(snakemake.params.entry))
    model = fit_model(
        cohort, [Recipe(**fields) for fields, _ in snakemake.params.recipes]
    )
    for warning in model.warnings:
        logger.warning(warning)
    kept = save_and_keep(model, snakemake.output[0])
    tell("\n".join(summary_of_fit(model, kept)))
