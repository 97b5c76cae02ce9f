# Storing a run's member predictions, starting from stored ones, and checking them.

from deferlab.ensemble.recipe import training_settings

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
            decimals=config["round_probabilities"],
            code=source_digest("ensemble/pooling.py", "ensemble/archive.py"),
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
            settings=training_settings(config),
            code=source_digest("ensemble/archive.py"),
        script:
            "../scripts/pack.py"

    rule archive:
        input:
            expand(rules.pack.output, dataset=DATASETS),
        output:
            f"{RESULTS}/archive/manifest.json",
        log:
            log_file("archive"),
        localrule: True
        conda:
            ENVIRONMENT
        script:
            "../scripts/archive.py"


rule verify:
    input:
        (ARCHIVE if config["archive"] or ARCHIVE.exists() else ARCHIVE.with_name("paper"))
        / "manifest.json",
    output:
        f"{RESULTS}/verify.csv",
    log:
        log_file("verify"),
    conda:
        ENVIRONMENT
    params:
        **config["verify"],
        code=source_digest("ensemble/**/*.py", "data/*.py"),
    script:
        "../scripts/verify.py"
