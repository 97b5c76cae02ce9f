from pathlib import Path

import numpy as np

from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import as_rows, pool, read_members
from deferlab.logs import logged
from deferlab.perclass.study import study
from deferlab.selective.bootstrap import Bootstrap

with logged(snakemake.log[0]):
    params, dataset = snakemake.params, Dataset.read(snakemake.input.data)
    first = snakemake.input.members[0]
    is_network = first.endswith(".npy")
    rows = as_rows(np.load(first)) if is_network else read_members(snakemake.input.members).rows
    pooled = pool(dataset, rows)
    pooled.write(snakemake.output.scores, dataset.tau)
    tables = study(pooled, Bootstrap(params.resamples, params.seed, pooled.groups), params.rates)
    tables.write(Path(snakemake.output.scores).parent)
