# The first paper: from pooled predictions to the tables behind every figure, and its claims.


include: "targets.smk"


ADDED_METHODS = [method.model_dump(exclude={"label"}) for method in CONFIG.methods]


# One sample size at a time, so that Fig. 3 needs only its own half of the grid.
rule sweep_grid:
    input:
        lambda wildcards: expand(POOLED, dataset=DESIGN.of_size(int(wildcards.n))),
    output:
        curves=f"{METRICS}/n{{n}}/curves.csv",
        summary=f"{METRICS}/n{{n}}/summary.csv",
        phase_diagram=f"{METRICS}/n{{n}}/phase_diagram.csv",
        scaling=f"{METRICS}/n{{n}}/scaling.csv",
    log:
        log_file("sweep_grid/n{n}"),
    wildcard_constraints:
        n=one_of(map(str, DESIGN.sizes)),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        conditions=lambda wildcards: [
            list(DESIGN.conditions[name]) for name in DESIGN.of_size(int(wildcards.n))
        ],
        rates=CONFIG.rates,
        headline_rate=CONFIG.headline_rate,
        added=ADDED_METHODS,
        code=code_of("imbalance/sweep_grid", *ADDED_SCORES),
    script:
        "scripts/sweep_grid.py"


rule synthetic_curves:
    input:
        expand(rules.sweep_grid.output.curves, n=DESIGN.sizes),
    output:
        f"{METRICS}/synthetic_curves.csv",
    log:
        log_file("synthetic_curves"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("imbalance/synthetic_curves"),
    script:
        "scripts/synthetic_curves.py"


rule sweep_cohort:
    input:
        POOLED,
    output:
        f"{METRICS}/{{dataset}}/curves.csv",
    log:
        log_file("sweep_cohort/{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        rates=CONFIG.rates,
        added=ADDED_METHODS,
        code=code_of("imbalance/sweep_cohort", *ADDED_SCORES),
    script:
        "scripts/sweep_cohort.py"


rule compare_methods:
    input:
        POOLED,
    output:
        f"{METRICS}/{{dataset}}/areas.csv",
    log:
        log_file("compare_methods/{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        rates=CONFIG.rates,
        resamples=CONFIG.resamples,
        seed=CONFIG.bootstrap_seed,
        added=[],
        code=code_of("imbalance/compare_methods"),
    script:
        "scripts/compare_methods.py"


# In a table of their own, so that they change neither the paper's supports nor its p-values.
use rule compare_methods as compare_added_methods with:
    output:
        f"{METRICS}/{{dataset}}/added_areas.csv",
    log:
        log_file("compare_added_methods/{dataset}"),
    params:
        rates=CONFIG.rates,
        resamples=CONFIG.resamples,
        seed=CONFIG.bootstrap_seed,
        added=ADDED_METHODS,
        code=code_of("imbalance/compare_methods", *ADDED_SCORES),


rule test_asymmetry:
    input:
        POOLED,
    output:
        f"{METRICS}/{{dataset}}/asymmetry.csv",
    log:
        log_file("test_asymmetry/{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        bins=CONFIG.asymmetry_bins,
        code=code_of("imbalance/test_asymmetry"),
    script:
        "scripts/test_asymmetry.py"


rule describe_cohort:
    input:
        DATA,
    output:
        f"{METRICS}/{{dataset}}/characteristics.parquet",
    log:
        log_file("describe_cohort/{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("imbalance/describe_cohort"),
    script:
        "scripts/describe_cohort.py"


rule describe_protocol:
    output:
        formulas=f"{METRICS}/formulas.csv",
        pipeline=f"{METRICS}/pipeline.csv",
    log:
        log_file("describe_protocol"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=CONFIG.training(),
        code=code_of("imbalance/describe_protocol"),
    script:
        "scripts/describe_protocol.py"


rule curves:
    input:
        rules.synthetic_curves.output if DESIGN.with_grid else [],
        metrics("curves.csv", DESIGN.cohorts),


rule areas:
    input:
        metrics("areas.csv", DESIGN.cohorts),
        metrics("added_areas.csv", DESIGN.cohorts if CONFIG.methods else []),


rule asymmetry:
    input:
        metrics("asymmetry.csv", DESIGN.asymmetry_conditions + DESIGN.cohorts),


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
        changed=lambda wildcards: labels.unlike_the_paper(CONFIG),
        code=code_of("imbalance/reproduction"),
    script:
        "scripts/reproduction.py"
