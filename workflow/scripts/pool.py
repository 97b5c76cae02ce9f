from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import write_pooled
from deferlab.logs import logged

with logged(snakemake.log[0]):
    dataset = Dataset.read(snakemake.input.data)
    write_pooled(dataset, snakemake.input.members, snakemake.output[0], **snakemake.params.pooling)
