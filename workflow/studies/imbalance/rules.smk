# The first paper: from pooled predictions to the tables behind every figure, and its
# claims.


include: "targets.smk"


BOOTSTRAP = {
    "rates": CONFIG.rates,
    "resamples": CONFIG.resamples,
    "seed": CONFIG.bootstrap_seed,
}
# The settings that each of a data set's tables depends on.
MEASURED_WITH = {
    "curves": {"rates": CONFIG.rates, "added": ADDED_METHODS},
    "areas": BOOTSTRAP,
    "added_areas": BOOTSTRAP | {"added": ADDED_METHODS, "reference": CONFIG.reference},
    "asymmetry": {"bins": CONFIG.asymmetry_bins},
}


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
    benchmark:
        benchmark_file("sweep_grid/n{n}")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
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
    """Join the rejection curves of every synthetic condition in one table."""
    input:
        expand(rules.sweep_grid.output.curves, n=DESIGN.sizes),
    output:
        f"{METRICS}/synthetic_curves.csv",
    log:
        log_file("synthetic_curves"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        code=code_of("imbalance/synthetic_curves"),
    script:
        "scripts/synthetic_curves.py"


rule measure_cohort:
    input:
        POOLED,
    output:
        f"{METRICS}/{{dataset}}/areas.csv",
        f"{METRICS}/{{dataset}}/asymmetry.csv",
    log:
        log_file("measure/{dataset}"),
    benchmark:
        benchmark_file("measure_cohort/{dataset}")
    wildcard_constraints:
        dataset=one_of(DESIGN.entries),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        settings=MEASURED_WITH["areas"] | MEASURED_WITH["asymmetry"],
        code=code_of("imbalance/measure"),
    script:
        "scripts/measure.py"


# A condition's tables, and those of a cohort that an added method would change.
rule measure:
    input:
        POOLED,
    output:
        f"{METRICS}/{{dataset}}/{{table}}.csv",
    log:
        log_file("measure/{dataset}_{table}"),
    wildcard_constraints:
        table=one_of(MEASURED_WITH),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        settings=lambda wildcards: MEASURED_WITH[wildcards.table],
        code=lambda wildcards: hash_of_code(
            "imbalance/measure",
            *(ADDED_SCORES if "added" in MEASURED_WITH[wildcards.table] else []),
        ),
    script:
        "scripts/measure.py"


ruleorder: measure_cohort > measure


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
    resources:
        login=1,
    params:
        code=code_of("imbalance/describe_cohort"),
    script:
        "scripts/describe_cohort.py"


rule measure_learners:
    """Compute each learner's accuracy in the cohorts."""
    input:
        expand(POOLED, dataset=DESIGN.cohorts),
    output:
        f"{METRICS}/learners.csv",
    log:
        log_file("measure_learners"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        code=code_of("imbalance/learners"),
    script:
        "scripts/learners.py"


rule describe_protocol:
    """Write the numbers behind Figures 1 and 2."""
    output:
        formulas=f"{METRICS}/formulas.csv",
        pipeline=f"{METRICS}/pipeline.csv",
    log:
        log_file("describe_protocol"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        settings=CONFIG.training(),
        code=code_of("imbalance/describe_protocol"),
    script:
        "scripts/describe_protocol.py"


rule curves:
    """Compute the rejection curves of the grid and the cohorts."""
    input:
        rules.synthetic_curves.output if DESIGN.with_grid else [],
        metrics("curves.csv", DESIGN.cohorts),


rule areas:
    """Compute each cohort's risk areas, with their intervals and tests."""
    input:
        metrics("areas.csv", DESIGN.cohorts),
        metrics("added_areas.csv", DESIGN.cohorts if HAS_TABLE_S1 else []),


rule asymmetry:
    """Test whether uncertainty differs between the classes."""
    input:
        metrics("asymmetry.csv", DESIGN.asymmetry_conditions + DESIGN.cohorts),


rule reproduction:
    """Judge each claim of Endrizzi et al. against this run."""
    input:
        printed=ROOT / "resources/paper_phase_diagram.csv",
        summaries=expand(rules.sweep_grid.output.summary, n=DESIGN.sizes),
        asymmetry=metrics(
            "asymmetry.csv", DESIGN.asymmetry_conditions + DESIGN.open_cohorts
        ),
        areas=metrics("areas.csv", DESIGN.open_cohorts),
        curves=metrics("curves.csv", DESIGN.open_cohorts),
    output:
        f"{RESULTS}/reproduction.csv",
    log:
        log_file("reproduction"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        origin=FOOTER,
        own_generator=CONFIG.generator is not None,
        changed=lambda wildcards: footers.unlike_the_paper(CONFIG),
        code=code_of("imbalance/reproduction"),
    script:
        "scripts/reproduction.py"
