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
        seed=CONFIG.seed,
        code=code_of("generate", CONFIG.generator),
    script:
        "../scripts/generate.py"


# From a user's file, from SurvSet, or from a licence holder's ADNI exports.
rule build_cohort:
    output:
        DATA,
    log:
        log_file("build_cohort/{dataset}"),
    wildcard_constraints:
        dataset=one_of(name for name, entry in DESIGN.entries.items() if not entry.images),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        entry=definition,
        # By content and not as inputs, since a replaced file can have an older date.
        content=lambda wildcards: file_digest(*DESIGN.entries[wildcards.dataset].files),
        code=code_of("build_cohort"),
    script:
        "../scripts/build_cohort.py"


rule data:
    input:
        expand(DATA, dataset=DESIGN.datasets + DESIGN.multiclass_cohorts),
