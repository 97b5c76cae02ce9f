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
            name
            for name in [*DESIGN.entries, *DESIGN.retrained]
            if DESIGN.entry(name).images
        ),
    conda:
        NEURAL_ENVIRONMENT
    params:
        entry=definition,
        content=lambda wildcards: file_digest(*DESIGN.entry(wildcards.dataset).files),
        images=lambda wildcards: short_digest(
            row_hashes(pictures_of(wildcards.dataset))
        ),
        cache=untracked(f"{PREFIXED_RESULTS}/checkpoints/image_features"),
        folder=untracked(str(IMAGE_FOLDER)),
        versions=neural_versions,
        code=code_of("image_features"),
    script:
        "../scripts/image_features.py"


rule external_features:
    input:
        # Not read, but images that both sets need are then in the cache.
        DATA,
    output:
        EXTERNAL_FEATURES,
    log:
        log_file("external_features/{dataset}"),
    benchmark:
        benchmark_file("external_features/{dataset}")
    wildcard_constraints:
        dataset=one_of(SHIFTED_COHORTS),
    conda:
        NEURAL_ENVIRONMENT
    params:
        entry=definition,
        content=cohort_content,
        images=digest_of_external_pictures,
        cache=untracked(f"{PREFIXED_RESULTS}/checkpoints/image_features"),
        folder=untracked(str(IMAGE_FOLDER)),
        versions=neural_versions,
        code=code_of("external_features"),
    script:
        "../scripts/external_features.py"


rule cohort_network:
    input:
        data=DATA,
    output:
        members=NETWORK,
        cases=NETWORK_CASES,
    log:
        log_file("cohort_network/{dataset}"),
    benchmark:
        benchmark_file("cohort_network/{dataset}")
    wildcard_constraints:
        dataset=one_of(name for name in NETWORK_COHORTS if name not in SHIFTED_COHORTS),
    conda:
        NEURAL_ENVIRONMENT
    params:
        recipe=cohort_recipe,
        seed=reseeded(CONFIG.model_seed, CONFIG.seed),
        versions=neural_versions,
        code=code_of("cohort_network"),
    script:
        "../scripts/cohort_network.py"


use rule cohort_network as shifted_cohort_network with:
    input:
        data=DATA,
        external=EXTERNAL_FEATURES,
    output:
        members=NETWORK,
        cases=NETWORK_CASES,
        external=f"{RESULTS}/networks/{{dataset}}/external.npy",
    wildcard_constraints:
        dataset=one_of(SHIFTED_COHORTS),


use rule cohort_network as noisy_cohort_network with:
    output:
        members=NOISY_NETWORK,
        cases=f"{RESULTS}/networks/{{dataset}}/noise/{{noise}}/cases.csv",
    log:
        log_file("cohort_network/{dataset}_{noise}"),
    benchmark:
        benchmark_file("cohort_network/{dataset}_{noise}")
    wildcard_constraints:
        dataset=one_of(NETWORK_COHORTS),
        noise=r"0\.\d+|\d[\d.]*e-\d+",
