from deferlab.logs import logged
from deferlab.report.sections import write_beyond_page

with logged(snakemake.log[0]):
    files = snakemake.input
    params = snakemake.params
    exhibits = zip(params.exhibits, files.captions, files.shown, strict=True)
    write_beyond_page(exhibits, params.left_out, params.origin, snakemake.output[0])
