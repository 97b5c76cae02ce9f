from deferlab.data.dataset import Dataset
from deferlab.ensemble.batch import tasks_of, train_batch
from deferlab.logs import logged

with logged(snakemake.log[0]):
    params, dataset = snakemake.params, Dataset.read(snakemake.input[0])
    tasks = tasks_of(params.recipes, params.members)
    train_batch(dataset, tasks, snakemake.output.members, params.checkpoints, snakemake.threads)
