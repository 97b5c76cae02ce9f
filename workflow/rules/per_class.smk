# The second paper: a per-class study of any cohort with critical classes, and two experiments.

PER_CLASS = f"{RESULTS}/per_class"
EXPERIMENT = CONFIG.per_class
SUBJECT = DESIGN.subject
SEEDS = range(EXPERIMENT.seeds)
STUDY_TABLES = (
    "classes",
    "policies",
    "policy_curves",
    "areas",
    "signatures",
    "cbec_pairs",
    "no_deferral",
)


rule per_class_study:
    input:
        data=DATA,
        members=per_class_members,
    output:
        scores=f"{PER_CLASS}/{{dataset}}/scores.parquet",
        tables=[f"{PER_CLASS}/{{dataset}}/{name}.csv" for name in STUDY_TABLES],
    log:
        log_file("per_class_study/{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        rates=CONFIG.rates,
        resamples=CONFIG.resamples,
        seed=CONFIG.bootstrap_seed,
        code=code_of("per_class_study"),
    script:
        "../scripts/per_class_study.py"


rule under_shift:
    output:
        f"{PER_CLASS}/shift/seed{{seed}}.parquet",
    log:
        log_file("under_shift/seed{seed}"),
    conda:
        ENVIRONMENT
    params:
        recipes=recipes,
        versions=versions(*NUMERICAL),
        splits=EXPERIMENT.splits_per_seed,
        code=code_of("under_shift"),
    script:
        "../scripts/under_shift.py"


rule under_noise:
    input:
        expand(DATA, dataset=SUBJECT),
    output:
        f"{PER_CLASS}/noise/{{noise}}_seed{{seed}}.parquet",
    log:
        log_file("under_noise/{noise}_seed{seed}"),
    conda:
        ENVIRONMENT
    params:
        recipes=recipes,
        versions=versions(*NUMERICAL),
        splits=EXPERIMENT.splits_per_seed,
        code=code_of("under_noise"),
    script:
        "../scripts/under_noise.py"


rule robustness:
    input:
        shift=expand(rules.under_shift.output, seed=SEEDS),
        noise=expand(rules.under_noise.output, noise=[0, *sorted(EXPERIMENT.noise)], seed=SEEDS),
    output:
        shift=f"{PER_CLASS}/shift.csv",
        noise=f"{PER_CLASS}/noise.csv",
    log:
        log_file("robustness"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("robustness"),
    script:
        "../scripts/robustness.py"


rule per_class_page:
    input:
        scores=rules.per_class_study.output.scores,
        tables=rules.per_class_study.output.tables,
    output:
        f"{PER_CLASS}/{{dataset}}/report.html",
        directory(f"{PER_CLASS}/{{dataset}}/figures"),
        directory(f"{PER_CLASS}/{{dataset}}/tables"),
    log:
        log_file("per_class_page/{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        footer=FOOTER,
        template=TEMPLATE,
        code=code_of("per_class_page"),
    script:
        "../scripts/per_class_page.py"


use rule per_class_page as experiments_page with:
    input:
        scores=expand(rules.per_class_study.output.scores, dataset=SUBJECT)[0],
        tables=expand(rules.per_class_study.output.tables, dataset=SUBJECT),
        experiments=rules.robustness.output,
    output:
        f"{PER_CLASS}/report.html",
        directory(f"{PER_CLASS}/figures"),
        directory(f"{PER_CLASS}/tables"),
    log:
        log_file("experiments_page"),
