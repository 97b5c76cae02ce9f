# Conformal prediction and guaranteed cut-offs against the paper's methods.

if DESIGN.originals:
    TARGETS += [
        Target(
            name="figS6",
            maker="deferlab.studies.conformal.exhibits:conformal",
            sources=["conformal.csv"],
            caption="studies/conformal/captions/conformal.rst",
            pages=["beyond"],
        ),
        Target(
            name="tableS6",
            maker="deferlab.studies.conformal.exhibits:conformal_table",
            sources=["conformal.csv"],
            caption="studies/conformal/captions/conformal.rst",
            pages=["beyond"],
        ),
    ]


rule conformal:
    """Compare conformal prediction and cut-offs with the paper's methods."""
    input:
        cohorts=expand(POOLED, dataset=DESIGN.cohorts),
        grid=expand(POOLED, dataset=LARGEST),
    output:
        f"{METRICS}/conformal.csv",
    log:
        log_file("conformal"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        conditions=as_conditions(LARGEST),
        seed=CONFIG.bootstrap_seed,
        code=code_of("conformal/conformal"),
    script:
        "scripts/conformal.py"
