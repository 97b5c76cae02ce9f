from pathlib import Path

from deferlab.data.dataset import Dataset
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.pooling import pool
from deferlab.logs import logged

with logged(snakemake.log[0]):
    dataset = Dataset.read(snakemake.input.data)
    archive = Archive(Path(snakemake.input.archived).parent)
    pooled = pool(
        dataset, archive.members(snakemake.wildcards.dataset, dataset), snakemake.params.decimals
    )
    origin = dataset.origin_of_pooled(snakemake.params.training)
    pooled.write(snakemake.output[0], dataset.tau, archive_commits=archive.commits, **origin)
