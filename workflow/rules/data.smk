# The synthetic conditions and the cohorts, each as features and a label.


rule generate:
    output:
        DATA,
    log:
        log_file("generate/{dataset}"),
    wildcard_constraints:
        dataset=one_of(CONDITIONS),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        condition=definition,
        code=source_digest("data/synthetic.py", "data/grid.py", "data/dataset.py"),
    script:
        "../scripts/generate.py"


# From a user's file, from SurvSet, or from a licence holder's ADNI exports.
rule build_cohort:
    input:
        lambda wildcards: entries.files(definition(wildcards)),
    output:
        DATA,
    log:
        log_file("build_cohort/{dataset}"),
    wildcard_constraints:
        dataset=one_of(ENTRIES),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        entry=definition,
        code=source_digest("data/*.py"),
    script:
        "../scripts/build_cohort.py"


rule data:
    input:
        expand(DATA, dataset=DATASETS + GRADED),
