from pathlib import Path

import pandas as pd

from deferlab.logs import logged
from deferlab.perclass.advice import advise
from deferlab.perclass.study import Study
from deferlab.report.per_class_page import experiment_exhibits, write_page
from deferlab.storage import read_parquet

with logged(snakemake.log[0]):
    scores = read_parquet(snakemake.input.scores)
    cohort, experiments = scores.attrs, snakemake.input.get("experiments")
    write_page(
        f"Uncertainty by class: {cohort['name']}",
        Study.read(Path(snakemake.input.scores).parent),
        advise(scores, cohort["critical"], cohort["classes"]),
        snakemake.output[0],
        cohort["classes"],
        [
            *cohort["notes"],
            f"{len(scores)} rows were scored, and {cohort['untested']} fell in no test set.",
        ],
        experiment_exhibits(*map(pd.read_csv, experiments)) if experiments else [],
        snakemake.params.footer,
    )
