# The per-class study of any cohort with critical classes or a network.

from dataclasses import fields

from deferlab.perclass.study import Study

PER_CLASS = f"{RESULTS}/per_class"


rule per_class_study:
    input:
        data=DATA,
        members=per_class_members,
    output:
        scores=f"{PER_CLASS}/{{dataset}}/scores.parquet",
        tables=[f"{PER_CLASS}/{{dataset}}/{table.name}.csv" for table in fields(Study)],
        confusion=f"{PER_CLASS}/{{dataset}}/confusion.csv",
    log:
        log_file("per_class_study/{dataset}"),
    benchmark:
        benchmark_file("per_class_study/{dataset}")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        rates=CONFIG.rates,
        resamples=CONFIG.resamples,
        seed=CONFIG.bootstrap_seed,
        code=code_of("per_class_study"),
    script:
        "../scripts/per_class_study.py"


rule cohort_shift:
    input:
        members=NETWORK,
        cases=NETWORK_CASES,
        external=rules.shifted_cohort_network.output.external,
    output:
        table=f"{PER_CLASS}/{{dataset}}/shift.csv",
        cases=f"{PER_CLASS}/{{dataset}}/shift_scores.parquet",
    log:
        log_file("cohort_shift/{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        code=code_of("cohort_shift"),
    script:
        "../scripts/cohort_shift.py"


rule cohort_noise:
    input:
        networks_under_noise,
    output:
        f"{PER_CLASS}/{{dataset}}/noise.csv",
    log:
        log_file("cohort_noise/{dataset}"),
    wildcard_constraints:
        dataset=one_of(
            name for name in NETWORK_COHORTS if DESIGN.entries[name].network.noise
        ),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        shares=noise_shares,
        code=code_of("cohort_noise"),
    script:
        "../scripts/cohort_noise.py"


rule per_class_page:
    input:
        unpack(network_experiments),
        confusion=rules.per_class_study.output.confusion,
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
    resources:
        login=1,
    params:
        footer=page_footer,
        look=LOOK,
        settings=SETTINGS,
        template=TEMPLATE,
        code=code_of("per_class_page"),
    script:
        "../scripts/per_class_page.py"
