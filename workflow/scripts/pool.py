from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import pool, read_members
from deferlab.logs import logged, tell

with logged(snakemake.log[0]):
    dataset, members = Dataset.read(snakemake.input.data), read_members(snakemake.input.members)
    pooled = pool(dataset, members.rows, snakemake.params.decimals)
    pooled.write(snakemake.output[0], dataset.tau)
    if snakemake.params.is_users and pooled.untested:
        tell(f"{pooled.name}: {pooled.untested} rows fell in no test set, and are left out.")
