from pathlib import Path

from deferlab.config.cohort import Cohort
from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.report.cohort_page import cohort_sections
from deferlab.selective.assessment import Assessment
from deferlab.selective.methods import Method
from deferlab.storage import write_json

with logged(snakemake.log[0]):
    params, predictions = snakemake.params, Predictions.read(snakemake.input[0])
    assessment = Assessment(
        {predictions.name: predictions},
        added=[Method(**entry) for entry in params.added],
        resamples=params.resamples,
        seed=params.seed,
    )
    sections = cohort_sections(
        assessment,
        Cohort.model_validate(params.entry),
        Path(snakemake.output.sections).parent,
        is_external=snakemake.wildcards.sample == "external",
    )
    write_json([section._asdict() for section in sections], snakemake.output.sections)
