from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import feature_schema
from deferlab.data.dataset import Dataset
from deferlab.ensemble.fitted import fit_model
from deferlab.ensemble.model_file import save_model
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged

with logged(snakemake.log[0]):
    dataset = Dataset.read(snakemake.input[0])
    schema = feature_schema(dataset, Cohort.model_validate(snakemake.params.entry))
    recipes = [Recipe(**fields) for fields, _ in snakemake.params.recipes]
    save_model(fit_model(dataset, schema, recipes), snakemake.output[0])
