import pandas as pd

from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.storage import read_parquet, write_csv
from deferlab.studies.controls.analysis import controlled_asymmetry

with logged(snakemake.log[0]):
    files, params, tables = snakemake.input, snakemake.params, []
    for pooled, members, flag in zip(files.pooled, files.members, params.is_synthetic, strict=True):
        table = controlled_asymmetry(
            Predictions.read(pooled), read_parquet(members).table, params.bins, params.seed
        )
        tables.append(table.assign(is_synthetic=flag))
    write_csv(pd.concat(tables), snakemake.output[0])
