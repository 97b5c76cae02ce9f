from deferlab.config.cohort import Cohort
from deferlab.data.cohort_data import CohortData
from deferlab.logs import logged
from deferlab.model.external_rows import predict_external
from deferlab.model.model_file import load_model, types_to_trust

with logged(snakemake.log[0]):
    path = snakemake.input[0]
    params = snakemake.params
    # This workflow wrote the file, from the learners that the user named in its config.
    model = load_model(path, types_to_trust(path) if params.has_own_learners else ())
    cohort = CohortData.read(Cohort.model_validate(params.entry))
    external = predict_external(model, cohort)
    outcome = cohort.external.cases.outcome
    external.write(
        snakemake.output[0],
        model.tau,
        model=model.id,
        run=model.run,
        censored=outcome.censored,
        censoring=outcome.censoring and outcome.censoring.as_record(),
        outcome=model.outcome and model.outcome.as_record(),
    )
