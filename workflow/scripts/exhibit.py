from pathlib import Path

from deferlab.extensions import load
from deferlab.launch.drawing_job import drawing_job
from deferlab.report.exhibit import Exhibit
from deferlab.storage import read_stacked

with drawing_job(snakemake):
    params = snakemake.params
    table = read_stacked(snakemake.input)
    if params.titles:
        table["title"] = table["dataset"].map(params.titles)
    made = load(params.maker)(table, **params.options)
    path = Path(snakemake.output[0])
    numbers, content = made if isinstance(made, tuple) else (None, made)
    exhibit = Exhibit(path.stem, title="", caption="", content=content, numbers=numbers)
    exhibit.write(path.parents[1], params.footer)
