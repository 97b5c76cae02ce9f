from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.report import study_page
from deferlab.report.claims import claims_sections
from deferlab.report.page import write_page

with logged(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    sections = [
        *(section for path in files.claims for section in claims_sections(path)),
        study_page.data_section(
            map(Predictions.read, files.cohorts), map(Predictions.read, files.conditions)
        ),
        *map(
            study_page.item_section, params.labels, files.captions, params.for_captions, files.shown
        ),
        study_page.provenance_section(files.provenance),
    ]
    write_page(
        "Selective prediction under class imbalance", sections, snakemake.output[0], params.banner
    )
