from deferlab.logs import logged
from deferlab.report.rendering import write_exhibit
from deferlab.storage import read_stacked

with logged(snakemake.log[0]):
    params, table = snakemake.params, read_stacked(snakemake.input)
    if params.titles:
        table["title"] = table["dataset"].map(params.titles)
    write_exhibit(params.maker, table, params.options, snakemake.output, params.footer)
