# From pooled predictions to the tables behind every figure.

SIZES = sorted({condition.n for condition in CONDITIONS.values()})
EVALUATION_CODE = source_digest("selective/*.py")


# One sample size at a time, so that Fig. 3 needs only its own half of the grid.
rule sweep_grid:
    input:
        lambda wildcards: expand(
            POOLED, dataset=[name for name, c in CONDITIONS.items() if c.n == int(wildcards.n)]
        ),
    output:
        curves=f"{METRICS}/n{{n}}/curves.csv",
        summary=f"{METRICS}/n{{n}}/summary.csv",
        phase_diagram=f"{METRICS}/n{{n}}/phase_diagram.csv",
        scaling=f"{METRICS}/n{{n}}/scaling.csv",
    log:
        log_file("sweep_grid/n{n}"),
    wildcard_constraints:
        n=one_of(map(str, SIZES)),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        conditions=lambda wildcards: [
            list(c) for c in CONDITIONS.values() if c.n == int(wildcards.n)
        ],
        rates=config["rates"],
        code=EVALUATION_CODE,
    script:
        "../scripts/sweep_grid.py"


rule synthetic_curves:
    input:
        expand(rules.sweep_grid.output.curves, n=SIZES),
    output:
        f"{METRICS}/synthetic_curves.csv",
    log:
        log_file("synthetic_curves"),
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/synthetic_curves.py"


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
        rates=config["rates"],
        code=EVALUATION_CODE,
    script:
        "../scripts/sweep_cohort.py"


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
        **settings("rates", "resamples", "bootstrap_seed"),
        code=EVALUATION_CODE,
    script:
        "../scripts/compare_methods.py"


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
        bins=config["asymmetry_bins"],
        code=EVALUATION_CODE,
    script:
        "../scripts/test_asymmetry.py"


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
        code=source_digest("data/baseline.py"),
    script:
        "../scripts/describe_cohort.py"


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
        settings=training_settings(config),
        code=source_digest("selective/*.py", "report/protocol.py"),
    script:
        "../scripts/describe_protocol.py"


TESTED = [name for n in SIZES if WITH_GRID for name in asymmetry_panels(n)] + COHORTS


rule curves:
    input:
        rules.synthetic_curves.output if WITH_GRID else [],
        metrics("curves.csv", COHORTS),


rule areas:
    input:
        metrics("areas.csv", COHORTS),


rule asymmetry:
    input:
        metrics("asymmetry.csv", TESTED),
