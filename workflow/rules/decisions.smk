# From a cohort to decisions: the fitted model, its external validation, and what
# deferral would do.

from deferlab.assessment import assessment

ASSESSED = f"{RESULTS}/decisions/{{dataset}}/{{sample}}"
OWN_COHORTS = [name for name in DESIGN.cohorts if name in DESIGN.users_cohorts]
# Without limits or external rows, the board's page would have no patient to report on.
WITH_A_PAGE = [
    name
    for name in OWN_COHORTS
    if DESIGN.entries[name].limits or DESIGN.entries[name].external
]


rule fit_model:
    input:
        # Not read, but a model that Snakemake has no record of is then older than its
        # cohort.
        DATA,
        refuse_fit,
        refuse_unfit_cohort,
    output:
        # Snakemake would otherwise delete an earlier model before the job could keep
        # it.
        update(MODEL),
    log:
        log_file("fit_model/{dataset}"),
    benchmark:
        benchmark_file("fit_model/{dataset}")
    wildcard_constraints:
        dataset=one_of(DESIGN.cohorts),
    conda:
        ENVIRONMENT
    params:
        entry=definition,
        content=cohort_content,
        recipes=recipes,
        versions=versions(*NUMERICAL),
        code=code_of("fit_model"),
    script:
        "../scripts/fit_model.py"


rule board_page:
    input:
        MODEL,
    output:
        page=f"{RESULTS}/models/{{dataset}}.html",
        content=f"{RESULTS}/decisions/{{dataset}}/rule.json",
    log:
        log_file("board_page/{dataset}"),
    wildcard_constraints:
        dataset=one_of(WITH_A_PAGE),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        entry=definition,
        content=cohort_content,
        seed=reseeded(CONFIG.model_seed, CONFIG.seed),
        has_own_learners=bool(CONFIG.learners),
        template=TEMPLATE,
        code=code_of("board_page"),
    script:
        "../scripts/board_page.py"


rule validate_model:
    input:
        MODEL,
    output:
        EXTERNAL,
    log:
        log_file("validate_model/{dataset}"),
    wildcard_constraints:
        dataset=one_of(name for name in DESIGN.cohorts if DESIGN.entries[name].external),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        entry=definition,
        content=cohort_content,
        has_own_learners=bool(CONFIG.learners),
        code=code_of("validate_model"),
    script:
        "../scripts/validate_model.py"


rule assess_cohort:
    input:
        f"{RESULTS}/{{sample}}/{{dataset}}.parquet",
        model=lambda wildcards: MODEL if wildcards.sample == "external" else [],
    output:
        multiext(f"{ASSESSED}/", *assessment.TABLES),
        figures=directory(f"{ASSESSED}/figures"),
        sections=f"{ASSESSED}/sections.json",
    log:
        log_file("assess_cohort/{dataset}/{sample}"),
    benchmark:
        benchmark_file("assess_cohort/{dataset}_{sample}")
    wildcard_constraints:
        dataset=one_of(DESIGN.cohorts),
        sample="pooled|external",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        entry=definition,
        added=[method.model_dump() for method in CONFIG.methods],
        resamples=CONFIG.resamples,
        look=LOOK,
        settings=SETTINGS,
        seed=CONFIG.bootstrap_seed,
        code=code_of("assess_cohort", *ADDED_SCORES),
    script:
        "../scripts/assess_cohort.py"


rule fit:
    """Fit each cohort's model to deploy, with its page."""
    input:
        expand(MODEL, dataset=DESIGN.cohorts),
        expand(rules.board_page.output.page, dataset=WITH_A_PAGE),
        refuse_fit,


rule decisions:
    """Compute what each way to defer would do in each cohort."""
    input:
        lambda wildcards: assessments(DESIGN.cohorts),
