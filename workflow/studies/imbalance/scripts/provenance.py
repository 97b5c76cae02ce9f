from pathlib import Path

from deferlab.ensemble.archive import Archive
from deferlab.logs import logged
from deferlab.provenance import record
from deferlab.storage import write_json

with logged(snakemake.log[0]):
    provenance = record(snakemake.params.config) | {
        "datasets": snakemake.params.datasets
    }
    for manifest in snakemake.input.manifest:
        provenance["archive_commits"] = Archive(Path(manifest).parent).commits
    write_json(provenance, snakemake.output[0])
