from pathlib import Path

from deferlab.ensemble.archive import Archive
from deferlab.ensemble.verify_archive import verify
from deferlab.errors import InputError
from deferlab.logs import logged
from deferlab.storage import write_csv

with logged(snakemake.log[0]):
    archive = Archive(Path(snakemake.input[0]).parent)
    params = snakemake.params
    table = verify(archive, params.members, params.seed, params.trusted)
    print(table.to_string(index=False))
    if not table["agrees"].all():
        raise InputError(
            f"{(~table['agrees']).sum()} retrained members differ from the archive"
        )
    write_csv(table, snakemake.output[0])
