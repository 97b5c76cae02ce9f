import shutil

from deferlab.config.cohort import Cohort
from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged, logger, tell
from deferlab.model.model_file import kept_path, save_model
from deferlab.model.training import fit_model
from deferlab.storage import atomic_path

with logged(snakemake.log[0]):
    params, dataset, path = snakemake.params, Dataset.read(snakemake.input[0]), snakemake.output[0]
    recipes = [Recipe(**fields) for fields, _ in params.recipes]
    entry = Cohort.model_validate(params.entry)
    model = fit_model(dataset, entry, recipes, dataset.run_id(params.training))
    for warning in model.warnings:
        logger.warning(warning)
    save_model(model, path)
    # Snakemake deletes a target before it makes it again, and knows nothing of this copy.
    with atomic_path(kept := kept_path(path, model)) as scratch:
        shutil.copyfile(path, scratch)
    for line in model.cutoffs.closed_exits() if model.cutoffs else []:
        tell(f"Warning: {model.name}: {line}")
    tell(f"{model.name}: the model to deploy is {kept}")
