from pathlib import Path

from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.logs import logged
from deferlab.model.division import divide
from deferlab.model.examination import Examination
from deferlab.model.kept_copies import kept_path
from deferlab.model.model_file import load_model, types_to_trust
from deferlab.report.assessment.board_page import board_page
from deferlab.storage import write_json

with logged(snakemake.log[0]):
    path = Path(snakemake.input[0])
    params = snakemake.params
    # This workflow wrote the file, from the learners that the user named in its config.
    model = load_model(path, types_to_trust(path) if params.has_own_learners else ())
    cohort = CohortData.read(Cohort.model_validate(params.entry))
    division = divide(cohort.dataset, cohort.entry, params.seed)
    page = board_page(
        Examination(model, cohort, division), f"models/{kept_path(path).name}"
    )
    page.write(snakemake.output.page)
    write_json(page.as_record(), snakemake.output.content)
