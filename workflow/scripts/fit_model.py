from deferlab.config.cohort import Cohort
from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged, logger, tell
from deferlab.model.kept_copies import save_and_keep
from deferlab.model.summary import summary_of_fit
from deferlab.model.training import fit_model

with logged(snakemake.log[0]):
    params = snakemake.params
    dataset = Dataset.read(snakemake.input[0])
    recipes = [Recipe(**fields) for fields, _ in params.recipes]
    entry = Cohort.model_validate(params.entry)
    model = fit_model(dataset, entry, recipes, dataset.run_id(params.training))
    for warning in model.warnings:
        logger.warning(warning)
    kept = save_and_keep(model, snakemake.output[0])
    tell("\n".join(summary_of_fit(model, kept)))
