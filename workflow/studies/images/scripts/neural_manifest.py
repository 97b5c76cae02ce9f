from pathlib import Path

from deferlab.logs import logged
from deferlab.storage import write_json
from deferlab.studies.images.results import manifest

with logged(snakemake.log[0]):
    record = manifest(map(Path, snakemake.input), snakemake.params.settings)
    write_json(record, snakemake.output[0])
