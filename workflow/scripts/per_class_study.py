from pathlib import Path

import numpy as np

from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import as_rows, member_pools, pool, read_members
from deferlab.logs import logged
from deferlab.perclass.findings import confusion_if_drawn
from deferlab.perclass.study import study
from deferlab.selective.bootstrap import Bootstrap
from deferlab.storage import write_csv

with logged(snakemake.log[0]):
    params = snakemake.params
    output = snakemake.output
    dataset = Dataset.read(snakemake.input.data)
    files = snakemake.input.members
    is_network = files[0].endswith(".npy")
    rows = as_rows(np.load(files[0])) if is_network else read_members(files).rows
    pooled = pool(dataset, rows, by_class=True)
    pooled.write(output.scores, dataset.tau)
    tables = study(
        pooled, Bootstrap(params.resamples, params.seed, pooled.groups), params.rates
    )
    tables.write(Path(output.scores).parent)
    write_csv(
        confusion_if_drawn(member_pools(rows), pooled.n_classes), output.confusion
    )
