from deferlab.logs import logged
from deferlab.storage import read_stacked, write_csv
from deferlab.studies.imbalance.claims import claims

with logged(snakemake.log[0]):
    files = snakemake.input
    tables = map(
        read_stacked,
        ([files.printed], files.summaries, files.asymmetry, files.areas, files.curves),
    )
    table = claims(*tables, snakemake.params.own_generator, snakemake.params.changed)
    table.insert(table.columns.get_loc("kind"), "origin", snakemake.params.origin)
    write_csv(table, snakemake.output[0])
