# The studies that go beyond the first paper, and their report.

BEYOND = [exhibit for exhibit in EXHIBITS if exhibit.is_beyond]
LARGEST = DESIGN.of_size(DESIGN.sizes[-1]) if DESIGN.with_grid else []
# The keys that decide a summary of replicates, besides those of training.
SUMMARY_KEYS = {
    "preset",
    "replicates",
    "grid",
    "generator",
    "round_probabilities",
    "rates",
    "asymmetry_bins",
}
REPLICATES = f"{RESULTS}/replicates" if DESIGN.has_replicates else ROOT / "resources/replicates"


if DESIGN.has_perfect_model:

    rule population:
        output:
            curves=f"{METRICS}/population_curves.csv",
            phase_diagram=f"{METRICS}/population_phase_diagram.csv",
        log:
            log_file("population"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            priors=CONFIG.grid.prior,
            separations=CONFIG.grid.d,
            rates=CONFIG.rates,
            code=code_of("population"),
        script:
            "../scripts/population.py"

    rule costs:
        input:
            expand(POOLED, dataset=LARGEST),
        output:
            f"{METRICS}/costs.csv",
        log:
            log_file("costs"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            conditions=as_conditions(LARGEST),
            code=code_of("costs"),
        script:
            "../scripts/costs.py"


rule replicates:
    input:
        expand(POOLED, dataset=DESIGN.conditions),
    output:
        summary=f"{RESULTS}/replicates/summary.csv",
        manifest=f"{RESULTS}/replicates/manifest.json",
    log:
        log_file("replicates"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        conditions=as_conditions(DESIGN.conditions),
        settings=CONFIG.model_dump(include=SUMMARY_KEYS) | CONFIG.training(),
        code=code_of("replicates"),
    script:
        "../scripts/replicates.py"


# Of this run's replicates if it has any, and otherwise of the shipped ones.
rule spread:
    input:
        summary=f"{REPLICATES}/summary.csv",
        manifest=f"{REPLICATES}/manifest.json",
        printed=ROOT / "resources/paper_phase_diagram.csv",
    output:
        f"{METRICS}/replicates.csv",
    log:
        log_file("spread"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("spread"),
    script:
        "../scripts/spread.py"


rule controls:
    input:
        pooled=expand(POOLED, dataset=DESIGN.originals),
        members=expand(
            str(ARCHIVE / "{dataset}.parquet") if ARCHIVED else rules.pack.output,
            dataset=DESIGN.originals,
        ),
    output:
        f"{METRICS}/controls.csv",
    log:
        log_file("controls"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        is_synthetic=[name in DESIGN.conditions for name in DESIGN.originals],
        bins=CONFIG.asymmetry_bins,
        seed=CONFIG.bootstrap_seed,
        code=code_of("controls"),
    script:
        "../scripts/controls.py"


rule conformal:
    input:
        cohorts=expand(POOLED, dataset=DESIGN.cohorts),
        grid=expand(POOLED, dataset=LARGEST),
    output:
        f"{METRICS}/conformal.csv",
    log:
        log_file("conformal"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        conditions=as_conditions(LARGEST),
        seed=CONFIG.bootstrap_seed,
        code=code_of("conformal"),
    script:
        "../scripts/conformal.py"


rule survey:
    output:
        cells=f"{METRICS}/survey_cells.csv",
        findings=f"{METRICS}/survey_findings.csv",
        boundary=f"{METRICS}/survey_boundary.csv",
    log:
        log_file("survey"),
    priority: 2  # the longest job, and one that waits for no other
    localrule: True
    conda:
        ENVIRONMENT
    params:
        versions=versions(*NUMERICAL, "SurvSet"),
        code=code_of("survey"),
    script:
        "../scripts/survey.py"


rule beyond_page:
    input:
        figures=[exhibit_files([e])[0] for e in BEYOND if e.is_figure],
        tables=[exhibit_files([e])[0] for e in BEYOND if not e.is_figure],
        captions=[ROOT / "workflow/report" / e.caption for e in BEYOND if e.is_figure],
    output:
        f"{RESULTS}/beyond/report.html",
    log:
        log_file("beyond_page"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        exhibits=[{"label": e.label, "about": e.about, "n": e.n} for e in BEYOND if e.is_figure],
        left_out=left_out(DESIGN),
        origin=FOOTER,
        template=TEMPLATE,
        code=code_of("beyond_page"),
    script:
        "../scripts/beyond_page.py"
