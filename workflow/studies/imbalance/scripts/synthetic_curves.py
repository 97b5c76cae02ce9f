from deferlab.logs import logged
from deferlab.storage import read_stacked, write_csv

with logged(snakemake.log[0]):
    write_csv(read_stacked(snakemake.input), snakemake.output[0])
