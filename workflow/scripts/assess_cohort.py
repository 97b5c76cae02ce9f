from pathlib import Path

from deferlab.assessment.assessment import Assessment
from deferlab.config.cohort import Cohort
from deferlab.launch.drawing_job import drawing_job
from deferlab.model.model_file import describe_model
from deferlab.predictions import Predictions
from deferlab.report.assessment.cohort_page import cohort_sections
from deferlab.selective.methods import Method, divide_by_defined
from deferlab.storage import write_json

with drawing_job(snakemake):
    params = snakemake.params
    predictions = Predictions.read(snakemake.input[0])
    is_external = snakemake.wildcards.sample == "external"
    added = [Method(**entry) for entry in params.added]
    left_out = {}
    if is_external:
        added, left_out = divide_by_defined(added, predictions)
    assessment = Assessment(
        {predictions.name: predictions},
        cutoffs=describe_model(snakemake.input.model)[0].cutoffs
        if snakemake.input.model
        else None,
        added=added,
        resamples=params.resamples,
        seed=params.seed,
    )
    sections = cohort_sections(
        assessment,
        Cohort.model_validate(params.entry),
        Path(snakemake.output.sections).parent,
        is_external=is_external,
        left_out=left_out,
    )
    write_json([section._asdict() for section in sections], snakemake.output.sections)
