from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import pool, read_members
from deferlab.logs import logged

with logged(snakemake.log[0]):
    dataset, members = Dataset.read(snakemake.input.data), read_members(snakemake.input.members)
    pool(dataset, members.rows, snakemake.params.decimals).write(snakemake.output[0], dataset.tau)
