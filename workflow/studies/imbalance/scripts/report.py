from pathlib import Path

from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.report.assessment.board_page import (
    Board,
    CohortRun,
    board,
    divide_exhibits,
    link_to_exhibits,
)
from deferlab.report.page import Section, read_sections, write_page
from deferlab.report.sections import exhibit_section
from deferlab.storage import write_text
from deferlab.studies.imbalance import finding, page
from deferlab.studies.imbalance.page import claims_sections

with logged(snakemake.log[0]):
    files, params, output = snakemake.input, snakemake.params, snakemake.output
    pooled = {Path(path).stem: Predictions.read(path) for path in files.cohorts}
    external = {Path(path).stem: Predictions.read(path) for path in files.external}
    models = {Path(path).stem: path for path in files.models}
    runs = [CohortRun(pooled[c], models.get(c), external.get(c)) for c in params.own_cohorts]
    front = board(runs, params.warnings) if runs else Board([], [])

    cohorts, conditions = list(pooled.values()), list(map(Predictions.read, files.conditions))
    found = finding.of_the_grid(conditions, params.rate) + finding.of_the_cohorts(
        cohorts, params.rate
    )
    exhibits = {
        shown["name"]: exhibit_section(shown, caption, path)
        for shown, caption, path in zip(params.exhibits, files.captions, files.shown, strict=True)
    }
    about_the_run = [
        page.data_section(cohorts, conditions),
        *(Section("The perfect model", [why]) for why in params.left_out),
        page.provenance_section(files.provenance),
    ]
    title = "Selective prediction under class imbalance"
    if output.papers:
        exhibits, moved = divide_exhibits(exhibits)
        link = link_to_exhibits(Path(output.papers).name)
        write_page(title, page.in_order(moved), output.papers, params.banner)
        title, about_the_run = "Deferring uncertain patients", [*about_the_run, link]
    assessed = [section for path in files.assessments for section in read_sections(path)]
    claims = [section for path in files.claims for section in claims_sections(path)]
    opening = [Section("What was found", [finding.PROBLEM, " ".join(found)])] if conditions else []
    sections = [
        *front.verdicts,
        *opening,
        *front.details,
        *assessed,
        *page.in_order(exhibits),
        *(section._replace(part="Against the paper") for section in claims),
        *(section._replace(part="About this run") for section in about_the_run),
    ]
    write_page(title, sections, output.page, params.banner)
    write_text("\n\n".join(filter(None, [*front.lines, "\n".join(found)])) + "\n", output.finding)
