from deferlab.data.dataset import Dataset
from deferlab.ensemble.batch import Task, train_batch
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged

with logged(snakemake.log[0]):
    recipes = {fields["model"]: Recipe(**fields) for fields, _ in snakemake.params.recipes}
    train_batch(
        Dataset.read(snakemake.input[0]),
        [Task(recipes[model], split) for model, split in snakemake.params.members],
        snakemake.output,
        snakemake.params.checkpoints,
        snakemake.threads,
    )
