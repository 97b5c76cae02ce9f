from pathlib import Path

from deferlab.data.dataset import Dataset
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.pooling import pool
from deferlab.logs import logged

with logged(snakemake.log[0]):
    params = snakemake.params
    archive = Archive(Path(snakemake.input.archived[0]).parent)
    for data, path in zip(snakemake.input.data, snakemake.output, strict=True):
        dataset = Dataset.read(data)
        pooled = pool(dataset, archive.members(Path(path).stem, dataset), params.decimals)
        origin = dataset.origin_of_pooled(params.training)
        pooled.write(path, dataset.tau, archive_commits=archive.commits, **origin)
