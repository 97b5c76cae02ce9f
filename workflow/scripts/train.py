from pathlib import Path

from deferlab.data.dataset import Dataset
from deferlab.ensemble.batch import Task, train_batch
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged

with logged(snakemake.log[0]):
    recipes = {fields["model"]: Recipe(**fields) for fields, _ in snakemake.params.recipes}
    outputs = [Path(output) for output in snakemake.output]
    train_batch(
        Dataset.read(snakemake.input[0]),
        [Task(recipes[output.parent.name], split=int(output.stem)) for output in outputs],
        outputs,
        snakemake.params.checkpoints,
        snakemake.threads,
    )
