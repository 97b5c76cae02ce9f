# The provenance, and the page that holds everything.

OWN_COHORTS = [name for name in DESIGN.cohorts if name in DESIGN.users_cohorts]
VALIDATED = [name for name in OWN_COHORTS if DESIGN.entries[name].external]
FITTED = [name for name in OWN_COHORTS if name in VALIDATED or DESIGN.entries[name].limits]


# Written after the results, so that it describes the run that last changed them.
rule provenance:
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
    params:
        config=CONFIG.model_dump(exclude_unset=True),
        code=code_of("imbalance/provenance"),
    script:
        "scripts/provenance.py"


rule report:
    input:
        shown=[exhibit_files([exhibit])[0] for exhibit in REPORTED],
        captions=[ROOT / "workflow" / exhibit.caption for exhibit in REPORTED],
        cohorts=expand(POOLED, dataset=DESIGN.cohorts),
        conditions=expand(POOLED, dataset=DESIGN.conditions if DESIGN.with_grid else []),
        claims=rules.reproduction.output if DESIGN.with_grid else [],
        curves=rules.curves.input,
        assessments=assessments(OWN_COHORTS),
        models=expand(MODEL, dataset=FITTED),
        external=expand(EXTERNAL, dataset=VALIDATED),
        provenance=rules.provenance.output[0],
    output:
        page=f"{RESULTS}/report.html",
        finding=f"{RESULTS}/finding.txt",
        # Without the grid, the report is for a hospital, and the papers' exhibits move here.
        papers=[] if DESIGN.with_grid else f"{RESULTS}/papers.html",
    log:
        log_file("report"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        exhibits=[target.described for target in REPORTED],
        rate=CONFIG.headline_rate,
        own_cohorts=OWN_COHORTS,
        warnings=WARNINGS,
        left_out=LEFT_OUT,
        banner=FOOTER,
        template=TEMPLATE,
        code=code_of("imbalance/report"),
    script:
        "scripts/report.py"
