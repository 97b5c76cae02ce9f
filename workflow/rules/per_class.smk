# The per-class study of any cohort with critical classes.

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
