import pandas as pd

from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.storage import write_csv
from deferlab.studies.controls.analysis import controlled_asymmetry

with logged(snakemake.log[0]):
    params = snakemake.params
    tables = []
    for path, is_synthetic in zip(snakemake.input, params.is_synthetic, strict=True):
        table = controlled_asymmetry(Predictions.read(path), params.bins, params.seed)
        tables.append(table.assign(is_synthetic=is_synthetic))
    write_csv(pd.concat(tables), snakemake.output[0])
