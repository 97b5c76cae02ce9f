from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.report import finding, study_page
from deferlab.report.claims import claims_sections
from deferlab.report.page import Section, write_page
from deferlab.storage import write_text

with logged(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    cohorts = [Predictions.read(path) for path in files.cohorts]
    conditions = [Predictions.read(path) for path in files.conditions]
    found = finding.of_the_grid(conditions) + finding.of_the_cohorts(cohorts)
    exhibits = {
        shown["name"]: study_page.exhibit_section(shown, caption, path)
        for shown, caption, path in zip(params.exhibits, files.captions, files.shown, strict=True)
    }
    sections = study_page.in_order(
        found,
        [section for path in files.assessments for section in study_page.read_sections(path)],
        exhibits,
        [section for path in files.claims for section in claims_sections(path)],
        [
            study_page.data_section(cohorts, conditions),
            *(Section("The perfect model", [why]) for why in params.left_out),
            study_page.provenance_section(files.provenance),
        ],
    )
    title = "Selective prediction under class imbalance"
    write_page(title, sections, snakemake.output.page, params.banner)
    write_text("".join(f"{line}\n" for line in found), snakemake.output.finding)
