from deferlab.logs import logged
from deferlab.reproduction import claims
from deferlab.storage import read_stacked, write_csv

with logged(snakemake.log[0]):
    files = snakemake.input
    tables = map(
        read_stacked, ([files.printed], files.summaries, files.asymmetry, files.areas, files.curves)
    )
    write_csv(claims(*tables).assign(origin=snakemake.params.origin), snakemake.output[0])
