rule generate:
    output:
        f"{RESULTS}/data/{{dataset}}.parquet",
    log:
        f"{RESULTS}/logs/generate/{{dataset}}.log",
    wildcard_constraints:
        dataset=NAME_PATTERN,
    conda:
        ENVIRONMENT
    params:
        condition=lambda wildcards: list(CONDITIONS[wildcards.dataset]),
        code=source_digest("data/synthetic.py"),
    script:
        "../scripts/generate.py"
