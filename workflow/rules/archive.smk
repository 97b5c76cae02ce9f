# Storing a run's member predictions, starting from stored ones, and checking them.

from deferlab.ensemble.learners import LEARNERS

if ARCHIVED:

    rule pool_archived:
        input:
            data=[DATA],
            archived=[ARCHIVE / "{dataset}.parquet"],
        output:
            POOLED,
        log:
            log_file("pool/{dataset}"),
        wildcard_constraints:
            dataset=one_of(DESIGN.entries),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            decimals=CONFIG.round_probabilities,
            training=TRAINING,
            models=sorted(CONFIG.models),
            splits=CONFIG.splits,
            content=lambda wildcards: file_digest(
                ARCHIVE / f"{wildcards.dataset}.parquet"
            ),
            code=code_of("pool_archived"),
        script:
            "../scripts/pool_archived.py"

    rule pool_archived_grid:
        input:
            data=of_a_size(DATA),
            archived=of_a_size(str(ARCHIVE / "{dataset}.parquet")),
        output:
            of_a_size(POOLED),
        log:
            log_file("pool/n{n}{replicate}"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            decimals=CONFIG.round_probabilities,
            training=TRAINING,
            models=sorted(CONFIG.models),
            splits=CONFIG.splits,
            content=lambda wildcards: file_digest(
                *(ARCHIVE / f"{name}.parquet" for name in names_of_a_size(wildcards))
            ),
            code=code_of("pool_archived"),
        script:
            "../scripts/pool_archived.py"

else:

    rule pack:
        input:
            data=DATA,
            members=member_files(),
        output:
            f"{RESULTS}/archive/{{dataset}}.parquet",
        log:
            log_file("pack/{dataset}"),
        priority: 1  # so that an interrupted run has packed what it trained
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            definition=definition,
            settings=CONFIG.training(),
            code=code_of("pack"),
        script:
            "../scripts/pack.py"

    rule archive:
        """Store this run's member predictions as an archive."""
        input:
            expand(rules.pack.output, dataset=DESIGN.datasets),
        output:
            f"{RESULTS}/archive/manifest.json",
        log:
            log_file("archive"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            code=code_of("archive"),
        script:
            "../scripts/archive.py"


rule verify:
    """Retrain some archived members, and compare their predictions."""
    input:
        (ARCHIVE if CONFIG.archive or ARCHIVE.exists() else ARCHIVE.with_name("paper"))
        / "manifest.json",
    output:
        f"{RESULTS}/verify.csv",
    log:
        log_file("verify"),
    conda:
        ENVIRONMENT
    params:
        members=CONFIG.verify.members,
        seed=CONFIG.verify.seed,
        trusted=DESIGN.references,
        content=lambda wildcards, input: file_digest(*input),
        versions=versions(*NUMERICAL),
        code=code_of(
            "verify",
            *(each.fast for each in LEARNERS.values()),
            *DESIGN.references,
        ),
    script:
        "../scripts/verify.py"
