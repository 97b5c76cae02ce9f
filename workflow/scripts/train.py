from pathlib import Path

from deferlab.data.dataset import Dataset
from deferlab.ensemble.batch import train_batch
from deferlab.ensemble.checkpoints import Member
from deferlab.ensemble.pooling import write_pooled
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged

with logged(snakemake.log[0]):
    params = snakemake.params
    recipes = [(Recipe(**fields), code) for fields, code in params.recipes]
    pooled = {Path(path).stem: path for path in snakemake.output.pooled}
    for path in snakemake.input.data:
        name = Path(path).stem
        dataset = Dataset.read(path)
        members = [
            each for each in snakemake.output.members if Member.at(each).dataset == name
        ]
        train_batch(
            dataset, recipes, members, earlier=params.earlier, threads=snakemake.threads
        )
        if pooled:
            write_pooled(path, members, pooled[name], **params.pooling)
