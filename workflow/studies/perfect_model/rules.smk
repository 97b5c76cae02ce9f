# What each method would do with the true probabilities, and what it costs.

if not DESIGN.has_perfect_model and CONFIG.generator:
    LEFT_OUT.append(
        "The perfect model is left out. It needs the true probabilities, which are "
        f"known for the paper's Gaussians and not for the data of {CONFIG.generator}."
    )

if DESIGN.has_perfect_model:
    PHASE_DIAGRAMS = [
        f"n{DESIGN.sizes[-1]}/phase_diagram.csv",
        "population_phase_diagram.csv",
    ]
    TARGETS += [
        Target(
            name="figS2",
            maker="deferlab.studies.perfect_model.exhibits:perfect_model",
            sources=PHASE_DIAGRAMS,
            caption="studies/perfect_model/captions/perfect_model.rst",
            pages=["beyond", "report"],
            about="grid",
            n=DESIGN.sizes[-1],
        ),
        Target(
            name="tableS2",
            maker="deferlab.studies.perfect_model.exhibits:perfect_model_table",
            sources=PHASE_DIAGRAMS,
            caption="studies/perfect_model/captions/perfect_model.rst",
            pages=["beyond"],
            n=DESIGN.sizes[-1],
        ),
        Target(
            name="figS5",
            maker="deferlab.studies.perfect_model.exhibits:costs",
            sources=["costs.csv"],
            caption="studies/perfect_model/captions/costs.rst",
            pages=["beyond"],
            n=DESIGN.sizes[-1],
        ),
        Target(
            name="tableS5",
            maker="deferlab.studies.perfect_model.exhibits:costs_table",
            sources=["costs.csv"],
            caption="studies/perfect_model/captions/costs.rst",
            pages=["beyond"],
            n=DESIGN.sizes[-1],
        ),
    ]

    rule population:
        """Compute each method's curves for the true probabilities."""
        output:
            curves=f"{METRICS}/population_curves.csv",
            phase_diagram=f"{METRICS}/population_phase_diagram.csv",
        log:
            log_file("population"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            priors=CONFIG.grid.prior,
            separations=CONFIG.grid.d,
            rates=CONFIG.rates,
            headline_rate=CONFIG.headline_rate,
            code=code_of("perfect_model/population"),
        script:
            "scripts/population.py"

    rule costs:
        """Compute each method's cost over the grid."""
        input:
            expand(POOLED, dataset=LARGEST),
        output:
            f"{METRICS}/costs.csv",
        log:
            log_file("costs"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            conditions=as_conditions(LARGEST),
            code=code_of("perfect_model/costs"),
        script:
            "scripts/costs.py"
