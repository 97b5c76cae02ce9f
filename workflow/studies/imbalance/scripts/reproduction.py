from deferlab.logs import logged
from deferlab.storage import read_stacked, write_csv
from deferlab.studies.imbalance.claims import claims

with logged(snakemake.log[0]):
    files = snakemake.input
    table = claims(
        printed=read_stacked([files.printed]),
        summary=read_stacked(files.summaries),
        asymmetry=read_stacked(files.asymmetry),
        areas=read_stacked(files.areas),
        curves=read_stacked(files.curves),
        own_generator=snakemake.params.own_generator,
        changed=snakemake.params.changed,
    )
    table.insert(table.columns.get_loc("kind"), "origin", snakemake.params.origin)
    write_csv(table, snakemake.output[0])
