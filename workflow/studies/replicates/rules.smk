# How far the grid's figures move when a condition is drawn again.

# The keys that decide a summary of replicates, besides those of training.
SUMMARY_KEYS = {
    "preset",
    "replicates",
    "grid",
    "generator",
    "round_probabilities",
    "rates",
    "asymmetry_bins",
}
REPLICATES = (
    f"{RESULTS}/replicates" if DESIGN.has_replicates else ROOT / "resources/replicates"
)
SHIPPED = "From the shipped replicates of the paper's grid, under the preset quick."
TARGETS += [
    Target(
        name="figS3",
        maker="deferlab.studies.replicates.exhibits:replicates",
        sources=["replicates.csv"],
        caption="studies/replicates/captions/replicates.rst",
        pages=["beyond", "report"] if DESIGN.has_replicates else ["beyond"],
        about="grid" if DESIGN.has_replicates else "beyond",
        footer=None if DESIGN.has_replicates else SHIPPED,
    ),
    Target(
        name="tableS3",
        maker="deferlab.studies.replicates.exhibits:replicates_table",
        sources=["replicates.csv"],
        caption="studies/replicates/captions/replicates.rst",
        pages=["beyond"],
        footer=None if DESIGN.has_replicates else SHIPPED,
    ),
]


rule replicates:
    """Summarise the grid's replicates."""
    input:
        expand(POOLED, dataset=DESIGN.conditions),
    output:
        summary=f"{RESULTS}/replicates/summary.csv",
        manifest=f"{RESULTS}/replicates/manifest.json",
    log:
        log_file("replicates"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        conditions=as_conditions(DESIGN.conditions),
        settings=CONFIG.model_dump(include=SUMMARY_KEYS) | CONFIG.training(),
        code=code_of("replicates/replicates"),
    script:
        "scripts/replicates.py"


# Of this run's replicates if it has any, and otherwise of the shipped ones.
rule spread:
    """Compute how far the grid's figures move between replicates."""
    input:
        summary=f"{REPLICATES}/summary.csv",
        manifest=f"{REPLICATES}/manifest.json",
        printed=ROOT / "resources/paper_phase_diagram.csv",
    output:
        f"{METRICS}/replicates.csv",
    log:
        log_file("spread"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        code=code_of("replicates/spread"),
    script:
        "scripts/spread.py"


if DESIGN.retrained:
    TARGETS.append(
        Target(
            name="tableS9",
            maker="deferlab.studies.replicates.luck:luck_table",
            sources=[f"{cohort}/luck.csv" for cohort in DESIGN.cohorts],
            caption="studies/replicates/captions/luck.rst",
            pages=["beyond", "report"],
            about="cohorts",
            titles={cohort: DESIGN.title(cohort) for cohort in DESIGN.cohorts},
        )
    )
elif ARCHIVED and DESIGN.cohorts and CONFIG.replicates > 1:
    LEFT_OUT.append(
        "Table S9, on the luck of training, is left out. An archive holds one run "
        "of each cohort, so that table needs predictions=train."
    )


rule luck_of_training:
    input:
        lambda wildcards: expand(POOLED, dataset=DESIGN.runs_of(wildcards.dataset)),
    output:
        f"{METRICS}/{{dataset}}/luck.csv",
    log:
        log_file("luck_of_training/{dataset}"),
    wildcard_constraints:
        dataset=one_of(DESIGN.cohorts),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        settings=BOOTSTRAP,
        code=code_of("replicates/luck"),
    script:
        "scripts/luck.py"
