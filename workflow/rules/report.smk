# The paper's claims beside our values, the provenance, and the page that holds everything.

# A user's file under one of our cohorts' names is not that cohort.
OPEN_COHORTS = [name for name in COHORTS if ENTRIES[name].get("survset") == name]


rule reproduction:
    input:
        printed=ROOT / "resources/paper_phase_diagram.csv",
        summaries=expand(rules.sweep_grid.output.summary, n=SIZES),
        asymmetry=metrics("asymmetry.csv", [d for d in TESTED if d not in COHORTS] + OPEN_COHORTS),
        areas=metrics("areas.csv", OPEN_COHORTS),
        curves=metrics("curves.csv", OPEN_COHORTS),
    output:
        f"{RESULTS}/reproduction.csv",
    log:
        log_file("reproduction"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        origin=origin(config),
        code=source_digest("reproduction.py"),
    script:
        "../scripts/reproduction.py"


# Written after the results, so that it describes the run that last changed them.
rule provenance:
    input:
        results=expand(POOLED, dataset=DATASETS) + exhibit_files(),
        manifest=[ARCHIVE / "manifest.json"] if ARCHIVED else [],
    output:
        f"{RESULTS}/provenance.json",
    log:
        log_file("provenance"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=config,
    script:
        "../scripts/provenance.py"


rule report:
    input:
        shown=[files_of(exhibit)[0] for exhibit in SHOWN],
        captions=[caption(exhibit) for exhibit in SHOWN],
        cohorts=expand(POOLED, dataset=COHORTS),
        conditions=expand(POOLED, dataset=CONDITIONS if WITH_GRID else []),
        claims=rules.reproduction.output if WITH_GRID else [],
        curves=rules.curves.input,
        provenance=rules.provenance.output[0],
    output:
        f"{RESULTS}/report.html",
    log:
        log_file("report"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        labels=[label(exhibit) for exhibit in SHOWN],
        options=[exhibit.options for exhibit in SHOWN],
        banner=origin(config),
        code=source_digest("report/*page.py", "report/templates/*"),
    script:
        "../scripts/report.py"
