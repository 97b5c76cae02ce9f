from pathlib import Path

from deferlab.launch.drawing_job import drawing_job
from deferlab.predictions import Predictions
from deferlab.report.assessment import run_pages
from deferlab.report.job_costs import cost_sections
from deferlab.report.page import Page, Section, read_sections, write_page
from deferlab.report.sections import exhibit_section
from deferlab.selective.methods import named_methods
from deferlab.storage import read_stacked, write_text
from deferlab.studies.imbalance import finding, page
from deferlab.studies.imbalance.subject import subject_section

TITLE = "Selective prediction under class imbalance"

with drawing_job(snakemake):
    files = snakemake.input
    params = snakemake.params
    output = snakemake.output
    pooled = {Path(path).stem: Predictions.read(path) for path in files.cohorts}
    cohorts = list(pooled.values())
    conditions = list(map(Predictions.read, files.conditions))
    found = finding.of_the_grid(conditions, params.rate)
    found += finding.of_the_cohorts(cohorts, params.rate)
    rules = dict(zip(params.rule_pages, map(Page.read, files.rules), strict=True))
    verdicts = run_pages.verdicts(rules)

    exhibits = {
        shown["name"]: exhibit_section(shown, caption, path)
        for shown, caption, path in zip(
            params.exhibits, files.captions, files.shown, strict=True
        )
    }
    reproduced = [page.how_much_reproduced(path) for path in files.claims]
    opening = []
    if params.subject:
        samples = {}
        if cohorts:
            samples[
                f"the {len(cohorts)} cohorts" if cohorts[1:] else cohorts[0].name
            ] = cohorts
        if conditions:
            samples["the synthetic grid"] = finding.largest(conditions)
        methods = named_methods(params.subject, params.added)
        areas = read_stacked(files.subject_areas)
        opening.append(
            subject_section(samples, areas, methods=methods, rate=params.rate)
        )
    own_lead = [paragraph for section in opening for paragraph in section.paragraphs]
    if conditions:
        paragraphs = [finding.PROBLEM, " ".join(found), *reproduced]
        opening.append(Section("What was found", paragraphs, links=page.PAPER))
    n_leading = max(1, len(opening))
    if params.own_cohorts:
        own = [pooled[name] for name in params.own_cohorts]
        opening.append(run_pages.warnings_of_the_run(own, params.warnings))
    opening += [
        section for path in files.assessments for section in read_sections(path)
    ]
    claims = [
        section for path in files.claims for section in page.claims_sections(path)
    ]
    about_the_run = [
        page.data_section(cohorts, conditions),
        *(Section("Left out", [why]) for why in params.left_out),
        *cost_sections(Path(params.benchmarks)),
        page.provenance_section(files.provenance),
    ]
    closing = [
        *(section._replace(part="Against the paper") for section in claims),
        *(section._replace(part="About this run") for section in about_the_run),
    ]

    study = [*opening, *page.in_order(exhibits), *closing]
    if not output.papers:
        whole = Page(
            TITLE, [*verdicts, *study], params.banner, contents_after=n_leading
        )
        whole.write(output.page)
    elif rules:
        write_page(TITLE, study, output.papers, params.banner)
        run_pages.joined_board_pages(list(rules.values())).write(output.page)
    else:
        kept, moved = run_pages.divide_exhibits(exhibits)
        write_page(TITLE, page.in_order(moved), output.papers, params.banner)
        sections = [*opening, *page.in_order(kept), *closing, run_pages.link_to_study()]
        write_page("Deferring uncertain patients", sections, output.page, params.banner)

    lines = [
        line
        for each in verdicts
        for line in (f"{each.title} {each.lead}", *each.paragraphs)
    ]
    write_text(
        "\n\n".join(filter(None, [*lines, *own_lead, "\n".join(found), *reproduced]))
        + "\n",
        output.finding,
    )
