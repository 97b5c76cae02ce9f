# Members, batched as `fan_out` says, and their pooled predictions.

KERNELS = f"{RESULTS}/checkpoints/kernels.txt"
# The name of each kind of job, and its members.
BATCHES = {
    "member": ("{dataset}/{model}/{split}", member_files(["{model}"], ["{split}"])),
    "model": ("{dataset}/{model}", member_files(["{model}"])),
    "dataset": ("{dataset}", member_files()),
}
# A cohort is in no row of the grid, and so has a job of its own.
BATCH = "dataset" if FAN_OUT == "row" else FAN_OUT
# With it, the target `train` makes no member that `only` leaves out.
FINER_BATCH = SUBSET.finer_batch(DESIGN)


if not ARCHIVED:

    # Otherwise each of the first jobs would compile them, side by side.
    rule compile_kernels:
        """Compile the fast learners, unless the cache has them."""
        output:
            touch(KERNELS),
        log:
            log_file("compile_kernels"),
        priority: 1
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            recipes=untracked([asdict(recipe) for recipe in RECIPES.values()]),
        script:
            "../scripts/compile_kernels.py"

    for batch in filter(None, [BATCH, FINER_BATCH]):

        rule:
            name:
                f"train_{batch}"
            input:
                resume_forced_members,
                only_for_the_target_train if batch == FINER_BATCH else [],
                data=[DATA],
                roster=ROSTER if batch == "dataset" else [],
                kernels=ancient(KERNELS) if CONFIG.fan_out == "row" else [],
            output:
                members=BATCHES[batch][1],
                # Starting a job costs more than pooling.
                pooled=[POOLED] if batch == "dataset" else [],
            log:
                log_file(f"train/{BATCHES[batch][0]}"),
            benchmark:
                benchmark_file(f"train_{batch}/{BATCHES[batch][0]}")
            wildcard_constraints:
                dataset=one_of(
                    [*DESIGN.entries, *DESIGN.retrained]
                    if batch == "dataset" and FAN_OUT == "row"
                    else [*DESIGN.entries, *DESIGN.retrained, *DESIGN.conditions]
                ),
            conda:
                ENVIRONMENT
            threads: 1 if batch == "member" else CONFIG.threads
            params:
                recipes=recipes,
                versions=versions(*NUMERICAL),
                earlier=EARLIER_RESULTS,
                pooling=pooling if batch == "dataset" else None,
                code=code_of("train"),
            script:
                "../scripts/train.py"

    rule train:
        """Train every member, or those that `only` names."""
        input:
            [trained(name, SUBSET.models, SUBSET.splits) for name in SUBSET.datasets],


if not ARCHIVED and FAN_OUT == "row":

    rule train_row:
        input:
            resume_forced_members,
            data=of_a_row([DATA]),
            roster=ROSTER,
            kernels=ancient(KERNELS),
        output:
            members=of_a_row(member_files()),
            pooled=of_a_row([POOLED]),
        log:
            log_file("train/{row}{replicate}"),
        benchmark:
            benchmark_file("train_row/{row}{replicate}")
        conda:
            ENVIRONMENT
        threads: CONFIG.threads
        params:
            recipes=recipes,
            versions=versions(*NUMERICAL),
            earlier=EARLIER_RESULTS,
            pooling=pooling,
            code=code_of("train"),
        script:
            "../scripts/train.py"


if not ARCHIVED and FINER_BATCH:
    for coarser in {BATCH, FAN_OUT}:
        workflow.ruleorder(f"train_{FINER_BATCH}", f"train_{coarser}")


if not ARCHIVED and BATCH != "dataset":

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
        resources:
            login=1,
        params:
            pooling=pooling,
            code=code_of("pool"),
        script:
            "../scripts/pool.py"


rule pooled:
    """Pool the members of every data set, or of those that `only` names."""
    input:
        expand(
            POOLED,
            dataset=[
                name
                for name in SUBSET.datasets
                if name not in DESIGN.multiclass_cohorts
            ],
        ),


rule list_training:
    """Print one target for each data set, for profiles/slurm/array.sh."""
    input:
        # Made here, since the array's tasks run side by side and all need it.
        ROSTER,
    log:
        log_file("list_training"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        targets=expand(POOLED, dataset=[*DESIGN.datasets, *DESIGN.retrained])
        + COHORT_PAGES,
    shell:
        "printf '%s\\n' {params.targets:q} | tee {log:q}"
