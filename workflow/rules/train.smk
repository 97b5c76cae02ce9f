# Members, batched as `fan_out` says, and their pooled predictions.

FAN_OUT = config["fan_out"]
JOB, MEMBERS_OF_JOB = {
    "member": ("{dataset}/{model}/{split}", member_files(["{model}"], ["{split}"])),
    "model": ("{dataset}/{model}", member_files(["{model}"])),
    "dataset": ("{dataset}", member_files()),
}[FAN_OUT]


if not ARCHIVED:

    rule:
        name:
            f"train_{FAN_OUT}"
        input:
            DATA,
        output:
            MEMBERS_OF_JOB,
        log:
            log_file(f"train/{JOB}"),
        conda:
            ENVIRONMENT
        threads: 1 if FAN_OUT == "member" else config["threads"]
        params:
            recipes=recipes,
            checkpoints=lambda wildcards: f"{RESULTS}/checkpoints/{wildcards.dataset}",
        script:
            "../scripts/train.py"

    rule train:
        input:
            expand(member_files(), dataset=DATASETS + GRADED),

    rule pool:
        input:
            data=DATA,
            members=member_files(),
        output:
            POOLED,
        log:
            log_file("pool/{dataset}"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            decimals=config["round_probabilities"],
            code=source_digest("ensemble/pooling.py"),
        script:
            "../scripts/pool.py"


rule pooled:
    input:
        expand(POOLED, dataset=DATASETS),


# Print one target per data set, for profiles/slurm/array.sh.
rule list_training:
    log:
        log_file("list_training"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        targets=expand(POOLED, dataset=DATASETS) + COHORT_PAGES,
    shell:
        "printf '%s\\n' {params.targets:q} | tee {log:q}"
