from deferlab.ensemble.archive import write_manifest
from deferlab.logs import logged

with logged(snakemake.log[0]):
    write_manifest(snakemake.input, snakemake.output[0])
