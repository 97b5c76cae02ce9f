rule train_dataset:
    input:
        f"{RESULTS}/data/{{dataset}}.parquet",
    output:
        member_files(),
    log:
        f"{RESULTS}/logs/train/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: config["threads"]
    params:
        recipes=training,
        checkpoints=lambda wildcards: f"{RESULTS}/checkpoints/{wildcards.dataset}",
    script:
        "../scripts/train.py"
