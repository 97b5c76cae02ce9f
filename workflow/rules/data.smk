# The synthetic conditions and the cohorts, each as features and a label.


# Snakemake ignores changed params if a job has gained outputs. So a new model, split or
# prior would leave a batch's other files stale, if it did not also change this input.
rule roster:
    """Record which members and conditions the batched jobs make."""
    output:
        ROSTER,
    log:
        log_file("roster"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        members=f"{CONFIG.splits} splits of {', '.join(RECIPES)}",
        grid=f"{CONFIG.grid.prior} x {CONFIG.grid.d}" if BATCHES_THE_GRID else "",
    shell:
        "echo {params.members:q} {params.grid:q} | tee {log:q} > {output:q}"


rule generate:
    input:
        note_a_modules_run,
        ROSTER if BATCHES_THE_GRID else [],
    output:
        of_a_size(DATA) if BATCHES_THE_GRID else DATA,
    log:
        log_file("generate/" + ("n{n}{replicate}" if BATCHES_THE_GRID else "{dataset}")),
    wildcard_constraints:
        dataset=one_of(DESIGN.conditions),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        conditions=lambda wildcards: as_conditions(
            names_of_a_size(wildcards) if BATCHES_THE_GRID else [wildcards.dataset]
        ),
        generator=CONFIG.generator,
        seed=CONFIG.seed,
        code=code_of("generate", CONFIG.generator),
    script:
        "../scripts/generate.py"


# From a user's file, from SurvSet, or from a licence holder's ADNI exports.
rule build_cohort:
    input:
        note_a_modules_run,
        cohort_files,
    output:
        DATA,
    log:
        log_file("build_cohort/{dataset}"),
    wildcard_constraints:
        dataset=one_of(
            name
            for name in [*DESIGN.entries, *DESIGN.retrained]
            if not DESIGN.entry(name).images
        ),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        entry=definition,
        # By content and not as inputs, since a replaced file can have an older date.
        content=lambda wildcards: content_of(
            DESIGN.entry(wildcards.dataset), with_external=False
        ),
        code=code_of("build_cohort"),
    script:
        "../scripts/build_cohort.py"


rule data:
    """Make every data set, or those that `only` names."""
    input:
        expand(DATA, dataset=SUBSET.datasets),
