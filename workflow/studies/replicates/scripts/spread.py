from deferlab.logs import logged
from deferlab.storage import read_stacked, write_csv
from deferlab.studies.replicates.analysis import read_summary, spread

with logged(snakemake.log[0]):
    files = snakemake.input
    summary, settings = read_summary(files.manifest)
    write_csv(
        spread(summary, settings, read_stacked([files.printed])), snakemake.output[0]
    )
