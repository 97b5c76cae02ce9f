# Whether the asymmetry of variance is more than the shape of the logistic curve.

if DESIGN.originals:
    TARGETS += [
        Target(
            name="figS4",
            maker="deferlab.studies.controls.exhibits:controls",
            sources=["controls.csv"],
            caption="studies/controls/captions/controls.rst",
            pages=["beyond"],
        ),
        Target(
            name="tableS4",
            maker="deferlab.studies.controls.exhibits:controls_table",
            sources=["controls.csv"],
            caption="studies/controls/captions/controls.rst",
            pages=["beyond"],
        ),
    ]


rule controls:
    """Test the asymmetry of variance against its controls."""
    input:
        expand(POOLED, dataset=DESIGN.originals),
    output:
        f"{METRICS}/controls.csv",
    log:
        log_file("controls"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        is_synthetic=[name in DESIGN.conditions for name in DESIGN.originals],
        bins=CONFIG.asymmetry_bins,
        seed=CONFIG.bootstrap_seed,
        code=code_of("controls/controls"),
    script:
        "scripts/controls.py"
