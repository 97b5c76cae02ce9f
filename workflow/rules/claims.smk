# The paper's claims beside our values.


rule reproduction:
    input:
        printed=ROOT / "resources/paper_phase_diagram.csv",
        summaries=expand(rules.sweep_grid.output.summary, n=DESIGN.sizes),
        asymmetry=metrics("asymmetry.csv", DESIGN.asymmetry_conditions + DESIGN.open_cohorts),
        areas=metrics("areas.csv", DESIGN.open_cohorts),
        curves=metrics("curves.csv", DESIGN.open_cohorts),
    output:
        f"{RESULTS}/reproduction.csv",
    log:
        log_file("reproduction"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        origin=FOOTER,
        own_generator=CONFIG.generator is not None,
        code=code_of("reproduction"),
    script:
        "../scripts/reproduction.py"
