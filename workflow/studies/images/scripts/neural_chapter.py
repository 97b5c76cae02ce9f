from pathlib import Path

import pandas as pd

from deferlab.launch.drawing_job import drawing_job
from deferlab.storage import write_json
from deferlab.studies.images.chapters import exhibits_of
from deferlab.studies.images.results import read_tables

with drawing_job(snakemake):
    params = snakemake.params
    tables = read_tables(snakemake.input.tables)
    published = pd.read_csv(snakemake.input.published)
    folder = Path(snakemake.output.sections).parents[1]
    sections = [
        exhibit.write(folder, params.footer)._asdict()
        for exhibit in exhibits_of(params.chapter, tables, published)
    ]
    write_json(sections, snakemake.output.sections)
