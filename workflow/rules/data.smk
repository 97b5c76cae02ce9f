# The synthetic conditions and the cohorts, each as features and a label.


rule generate:
    output:
        DATA,
    log:
        log_file("generate/{dataset}"),
    wildcard_constraints:
        dataset=one_of(DESIGN.conditions),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        condition=lambda wildcards: list(DESIGN.conditions[wildcards.dataset]),
        generator=CONFIG.generator,
        code=code_of("generate", CONFIG.generator),
    script:
        "../scripts/generate.py"


# From a user's file, from SurvSet, or from a licence holder's ADNI exports.
rule build_cohort:
    input:
        lambda wildcards: DESIGN.entries[wildcards.dataset].files,
    output:
        DATA,
    log:
        log_file("build_cohort/{dataset}"),
    wildcard_constraints:
        dataset=one_of(DESIGN.entries),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        entry=definition,
        code=code_of("build_cohort"),
    script:
        "../scripts/build_cohort.py"


rule data:
    input:
        expand(DATA, dataset=DESIGN.datasets + DESIGN.multiclass_cohorts),
