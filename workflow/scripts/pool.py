from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import pool, read_members
from deferlab.logs import logged
from deferlab.storage import write_parquet

with logged(snakemake.log[0]):
    dataset, members = Dataset.read(snakemake.input.data), read_members(snakemake.input.members)
    write_parquet(pool(dataset, members, snakemake.params.decimals), snakemake.output[0])
