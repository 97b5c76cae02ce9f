from deferlab.logs import logged
from deferlab.report.beyond_page import write_beyond_page

with logged(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    studies = zip(params.exhibits, files.captions, files.figures, files.tables, strict=True)
    write_beyond_page(studies, params.left_out, params.origin, snakemake.output[0])
