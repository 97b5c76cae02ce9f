# A cohort's images as features, and its network. Each is an ordinary job.


rule image_features:
    input:
        note_a_modules_run,
    output:
        DATA,
    log:
        log_file("image_features/{dataset}"),
    benchmark:
        benchmark_file("image_features/{dataset}")
    wildcard_constraints:
        dataset=one_of(
            name for name in [*DESIGN.entries, *DESIGN.retrained] if DESIGN.entry(name).images
        ),
    conda:
        NEURAL_ENVIRONMENT
    params:
        entry=definition,
        content=lambda wildcards: file_digest(*DESIGN.entry(wildcards.dataset).files),
        images=lambda wildcards: short_digest(row_hashes(pictures_of(wildcards.dataset))),
        cache=untracked(f"{PREFIXED_RESULTS}/checkpoints/image_features"),
        folder=untracked(str(IMAGE_FOLDER)),
        versions=neural_versions,
        code=code_of("image_features"),
    script:
        "../scripts/image_features.py"


rule cohort_network:
    input:
        DATA,
    output:
        members=NETWORK,
        cases=f"{RESULTS}/networks/{{dataset}}/cases.csv",
    log:
        log_file("cohort_network/{dataset}"),
    benchmark:
        benchmark_file("cohort_network/{dataset}")
    wildcard_constraints:
        dataset=one_of(name for name, entry in DESIGN.entries.items() if entry.network),
    conda:
        NEURAL_ENVIRONMENT
    params:
        recipe=cohort_recipe,
        seed=reseeded(CONFIG.model_seed, CONFIG.seed),
        versions=neural_versions,
        code=code_of("cohort_network"),
    script:
        "../scripts/cohort_network.py"
