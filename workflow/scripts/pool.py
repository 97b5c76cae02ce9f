from deferlab.ensemble.pooling import write_pooled
from deferlab.logs import logged

with logged(snakemake.log[0]):
    files = snakemake.input
    write_pooled(
        files.data, files.members, snakemake.output[0], **snakemake.params.pooling
    )
