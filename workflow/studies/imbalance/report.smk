# The provenance, and the page that holds everything.

from deferlab.selective.methods import COMPARED


# Written after the results, so that it describes the run that last changed them.
rule provenance:
    """Record the config, the versions and the commit."""
    input:
        results=expand(POOLED, dataset=DESIGN.datasets) + exhibit_files(REPORTED),
        manifest=[ARCHIVE / "manifest.json"] if ARCHIVED else [],
    output:
        f"{RESULTS}/provenance.json",
    log:
        log_file("provenance"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        config=CONFIG.model_dump(exclude_unset=True, exclude={"only"}),
        datasets={name: DESIGN.shown_title(name) for name in DESIGN.originals},
        code=code_of("imbalance/provenance"),
    script:
        "scripts/provenance.py"


rule report:
    """Write the report, with all that it shows."""
    input:
        shown=[exhibit_files([exhibit])[0] for exhibit in REPORTED],
        captions=[ROOT / "workflow" / exhibit.caption for exhibit in REPORTED],
        cohorts=expand(POOLED, dataset=DESIGN.cohorts),
        conditions=expand(POOLED, dataset=DESIGN.conditions if DESIGN.with_grid else []),
        claims=rules.reproduction.output if DESIGN.with_grid else [],
        curves=rules.curves.input,
        subject_areas=metrics(
            "added_areas.csv", DESIGN.cohorts if HAS_OWN_SUBJECT else []
        ),
        assessments=lambda wildcards: assessments(OWN_COHORTS),
        rules=expand(rules.board_page.output.content, dataset=WITH_A_PAGE),
        provenance=rules.provenance.output[0],
    output:
        page=f"{RESULTS}/report.html",
        finding=f"{RESULTS}/finding.txt",
        # Without the grid, the report is for a hospital, and the study moves here.
        papers=[] if DESIGN.with_grid else f"{RESULTS}/papers.html",
    log:
        log_file("report"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        exhibits=[target.described for target in REPORTED],
        rate=CONFIG.headline_rate,
        # The method that the report leads with, and then the others.
        subject=[CONFIG.reference, *COMPARED, *ADDED_LABELS] if HAS_OWN_SUBJECT else [],
        added=[method.model_dump() for method in CONFIG.methods],
        own_cohorts=OWN_COHORTS,
        rule_pages=[f"models/{name}.html" for name in WITH_A_PAGE],
        warnings=WARNINGS,
        left_out=LEFT_OUT,
        look=LOOK,
        settings=SETTINGS,
        banner=FOOTER,
        template=TEMPLATE,
        benchmarks=untracked(f"{PREFIXED_RESULTS}/benchmarks"),
        code=code_of("imbalance/report", *ADDED_SCORES),
    script:
        "scripts/report.py"
