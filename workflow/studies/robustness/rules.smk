# The second paper's experiments on shift and label noise, on clinical tables.

EXPERIMENT = CONFIG.per_class
SUBJECT = DESIGN.subject
SEEDS = range(EXPERIMENT.seeds)


rule under_shift:
    output:
        f"{PER_CLASS}/shift/seed{{seed}}.parquet",
    log:
        log_file("under_shift/seed{seed}"),
    benchmark:
        benchmark_file("under_shift/{seed}")
    conda:
        ENVIRONMENT
    params:
        recipes=recipes,
        versions=versions(*NUMERICAL),
        splits=EXPERIMENT.splits_per_seed,
        code=code_of("robustness/under_shift"),
    script:
        "scripts/under_shift.py"


rule under_noise:
    input:
        expand(DATA, dataset=SUBJECT),
    output:
        f"{PER_CLASS}/noise/{{noise}}_seed{{seed}}.parquet",
    log:
        log_file("under_noise/{noise}_seed{seed}"),
    benchmark:
        benchmark_file("under_noise/{noise}_{seed}")
    conda:
        ENVIRONMENT
    params:
        recipes=recipes,
        versions=versions(*NUMERICAL),
        splits=EXPERIMENT.splits_per_seed,
        code=code_of("robustness/under_noise"),
    script:
        "scripts/under_noise.py"


rule robustness:
    """Run Toure and Stephens's experiments on shift and label noise."""
    input:
        shift=expand(rules.under_shift.output, seed=SEEDS),
        noise=expand(
            rules.under_noise.output, noise=[0, *sorted(EXPERIMENT.noise)], seed=SEEDS
        ),
    output:
        shift=f"{PER_CLASS}/shift.csv",
        noise=f"{PER_CLASS}/noise.csv",
    log:
        log_file("robustness"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        code=code_of("robustness/robustness"),
    script:
        "scripts/robustness.py"


rule experiments_page:
    """Write the page of those experiments."""
    input:
        scores=expand(rules.per_class_study.output.scores, dataset=SUBJECT)[0],
        tables=expand(rules.per_class_study.output.tables, dataset=SUBJECT),
        confusion=expand(rules.per_class_study.output.confusion, dataset=SUBJECT),
        experiments=rules.robustness.output,
    output:
        f"{PER_CLASS}/report.html",
        directory(f"{PER_CLASS}/figures"),
        directory(f"{PER_CLASS}/tables"),
    log:
        log_file("experiments_page"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        footer=FOOTER,
        look=LOOK,
        settings=SETTINGS,
        template=TEMPLATE,
        code=code_of("robustness/experiments_page"),
    script:
        "scripts/experiments_page.py"


rule per_class:
    """Run the per-class study, on your cohorts or else on the shipped one."""
    input:
        COHORT_PAGES or rules.experiments_page.output,
