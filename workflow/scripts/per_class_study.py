from pathlib import Path

from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import pool, read_members
from deferlab.logs import logged
from deferlab.perclass.study import study
from deferlab.selective.bootstrap import Bootstrap

with logged(snakemake.log[0]):
    params, dataset = snakemake.params, Dataset.read(snakemake.input.data)
    pooled = pool(dataset, read_members(snakemake.input.members).rows)
    pooled.write(snakemake.output.scores, dataset.tau)
    tables = study(pooled, Bootstrap(params.resamples, params.seed, pooled.groups), params.rates)
    tables.write(Path(snakemake.output.scores).parent)
