from pathlib import Path

import pandas as pd

from deferlab.logs import logged
from deferlab.perclass.advice import advise
from deferlab.perclass.study import Study
from deferlab.predictions import Predictions
from deferlab.report.per_class_page import experiment_exhibits, write_page
from deferlab.selective.bootstrap import too_few_groups

with logged(snakemake.log[0]):
    pooled = Predictions.read(snakemake.input.scores)
    experiments = snakemake.input.get("experiments")
    write_page(
        f"Uncertainty by class: {pooled.name}",
        Study.read(Path(snakemake.input.scores).parent),
        advise(pooled),
        snakemake.output[0],
        pooled.classes,
        [
            *pooled.notes,
            f"{len(pooled)} rows were scored, and {pooled.untested} fell in no test set.",
        ],
        [*pooled.warnings, *too_few_groups(pooled.groups)],
        experiment_exhibits(*map(pd.read_csv, experiments)) if experiments else [],
        snakemake.params.footer,
    )
