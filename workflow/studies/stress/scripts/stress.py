from pathlib import Path

from deferlab.logs import logged, tell
from deferlab.predictions import Predictions
from deferlab.selective.methods import named_methods
from deferlab.storage import write_csv
from deferlab.studies.stress.analysis import stress

with logged(snakemake.log[0]):
    params = snakemake.params
    found = stress(
        {Path(path).stem: Predictions.read(path) for path in snakemake.input},
        params.factors,
        methods=named_methods(params.methods, params.added),
        rate=params.rate,
    )
    write_csv(found.measures, snakemake.output.measures)
    write_csv(found.left_out, snakemake.output.left_out)
    for method in found.left_out["method"].unique():
        tell(
            f"The stress study leaves {method} out of the rows that lack what its "
            "score needs. tables/tableS8.md names them."
        )
