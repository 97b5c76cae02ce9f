import pandas as pd

from deferlab.logs import logged
from deferlab.provenance import read_manifest
from deferlab.report.look import LOOK
from deferlab.storage import write_csv
from deferlab.studies.images.claims import claims
from deferlab.studies.images.page import write_page
from deferlab.studies.images.results import departures, read_tables

with logged(snakemake.log[0]):
    LOOK.use(snakemake.params.look, snakemake.params.settings)
    params, output = snakemake.params, snakemake.output
    tables, published = read_tables(snakemake.input.tables), pd.read_csv(snakemake.input.published)
    verdicts = claims(published, tables)
    write_csv(verdicts, output.claims)
    settings = read_manifest(snakemake.input.manifest)[0]
    changed = departures(settings, params.papers_settings)
    write_page(tables, published, verdicts, output.page, changed, params.archived)
