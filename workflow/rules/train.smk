# Members, batched as `fan_out` says, and their pooled predictions.

FAN_OUT = CONFIG.fan_out
JOB, MEMBERS_OF_JOB = {
    "member": ("{dataset}/{model}/{split}", member_files(["{model}"], ["{split}"])),
    "model": ("{dataset}/{model}", member_files(["{model}"])),
    "dataset": ("{dataset}", member_files()),
}[FAN_OUT]
# A job that trains a whole data set pools it too, since starting a job costs more than pooling.
POOLS_ITSELF = FAN_OUT == "dataset"
TRAINING_SCRIPT = "train_and_pool" if POOLS_ITSELF else "train"
ROSTER = f"{RESULTS}/rosters/{{dataset}}.txt"


if not ARCHIVED and POOLS_ITSELF:

    # Snakemake ignores changed params if a job has gained outputs. So a new model or split would
    # leave the pooled file stale, if it did not also change this input.
    rule train_roster:
        output:
            ROSTER,
        log:
            log_file("train_roster/{dataset}"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            members=f"{CONFIG.splits} splits of {', '.join(RECIPES)}",
        shell:
            "echo {params.members:q} | tee {log:q} > {output:q}"


if not ARCHIVED:

    rule:
        name:
            f"train_{FAN_OUT}"
        input:
            DATA,
            ROSTER if POOLS_ITSELF else [],
        output:
            members=MEMBERS_OF_JOB,
            pooled=POOLED if POOLS_ITSELF else [],
        log:
            log_file(f"train/{JOB}"),
        conda:
            ENVIRONMENT
        threads: 1 if FAN_OUT == "member" else CONFIG.threads
        params:
            recipes=recipes,
            members=members_of_job,
            versions=versions(*NUMERICAL),
            checkpoints=lambda wildcards: f"{RESULTS}/checkpoints/{wildcards.dataset}",
            pooling=pooling if POOLS_ITSELF else None,
            code=code_of(TRAINING_SCRIPT),
        script:
            f"../scripts/{TRAINING_SCRIPT}.py"

    rule train:
        input:
            [trained(name) for name in DESIGN.datasets + DESIGN.multiclass_cohorts],


if not ARCHIVED and not POOLS_ITSELF:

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
            pooling=pooling,
            code=code_of("pool"),
        script:
            "../scripts/pool.py"


rule pooled:
    input:
        expand(POOLED, dataset=DESIGN.datasets),


# Print one target per data set, for profiles/slurm/array.sh.
rule list_training:
    log:
        log_file("list_training"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        targets=expand(POOLED, dataset=DESIGN.datasets) + COHORT_PAGES,
    shell:
        "printf '%s\\n' {params.targets:q} | tee {log:q}"
