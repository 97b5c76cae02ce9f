import pandas as pd

from deferlab.launch.drawing_job import drawing_job
from deferlab.report.page import read_sections
from deferlab.storage import write_csv, write_text
from deferlab.studies.images.claims import claims
from deferlab.studies.images.page import what_was_found, write_page
from deferlab.studies.images.results import read_tables

with drawing_job(snakemake):
    params = snakemake.params
    files = snakemake.input
    tables = read_tables(files.tables)
    verdicts = claims(pd.read_csv(files.published), tables)
    write_csv(verdicts, snakemake.output.claims)
    found = what_was_found(tables, verdicts)
    write_text(
        "\n\n".join([" ".join(found), *params.left_out]) + "\n",
        snakemake.output.finding,
    )
    write_page(
        snakemake.output.page,
        found=found,
        claims=verdicts,
        chapters=[
            section for path in files.chapters for section in read_sections(path)
        ],
        departures=params.departures,
        left_out=params.left_out,
        footer=params.footer,
    )
