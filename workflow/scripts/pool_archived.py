from pathlib import Path

from deferlab.data.dataset import Dataset
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.pooling import pool
from deferlab.logs import logged
from deferlab.pooled_sources import SourceRecord

with logged(snakemake.log[0]):
    files = snakemake.input
    params = snakemake.params
    archive = Archive(Path(files.archived[0]).parent)
    for data, archived, path in zip(
        files.data, files.archived, snakemake.output, strict=True
    ):
        dataset = Dataset.read(data)
        rows = archive.members(Path(path).stem, dataset)
        rows = rows[rows["model"].isin(params.models) & (rows["split"] < params.splits)]
        sources = SourceRecord.of(
            path, data=data, members=archived, rows=rows, decimals=params.decimals
        )
        pool(dataset, rows, params.decimals).write(
            path,
            dataset.tau,
            archive_commits=archive.commits,
            sources=sources.as_record(),
            **dataset.origin_of_pooled(params.training),
        )
