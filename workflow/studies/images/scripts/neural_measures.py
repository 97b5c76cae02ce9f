import numpy as np

from deferlab.logs import logged
from deferlab.storage import write_parquet
from deferlab.studies.images import measures

MEASURES = {
    "shift": measures.under_shift,
    "noise": measures.under_noise,
    "graded": measures.with_grades,
}

with logged(snakemake.log[0]):
    measure = MEASURES[snakemake.params.kind]
    tables = measures.stacked(
        (keys, measure(*map(np.load, files)))
        for keys, files in snakemake.params.networks
    )
    for name, table in tables.items():
        write_parquet(table, snakemake.output[name])
