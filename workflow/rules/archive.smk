# Storing a run's member predictions, starting from stored ones, and checking them.

from deferlab.ensemble.learners import LEARNERS

if ARCHIVED:

    rule pool_archived:
        input:
            data=DATA,
            archived=ARCHIVE / "{dataset}.parquet",
        output:
            POOLED,
        log:
            log_file("pool/{dataset}"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            decimals=CONFIG.round_probabilities,
            training=TRAINING,
            content=lambda wildcards: file_digest(ARCHIVE / f"{wildcards.dataset}.parquet"),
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
        params:
            definition=definition,
            settings=CONFIG.training(),
            code=code_of("pack"),
        script:
            "../scripts/pack.py"

    rule archive:
        input:
            expand(rules.pack.output, dataset=DESIGN.datasets),
        output:
            f"{RESULTS}/archive/manifest.json",
        log:
            log_file("archive"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            code=code_of("archive"),
        script:
            "../scripts/archive.py"


rule verify:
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
