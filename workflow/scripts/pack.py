from deferlab.data.dataset import Dataset
from deferlab.ensemble.archive import pack
from deferlab.ensemble.pooling import read_members
from deferlab.logs import logged

with logged(snakemake.log[0]):
    dataset = Dataset.read(snakemake.input.data)
    members = read_members(snakemake.input.members)
    pack(
        dataset,
        snakemake.params.definition,
        members=members,
        settings=snakemake.params.settings,
        path=snakemake.output[0],
    )
