# The paper's open questions that need no training: another threshold, another
# prevalence, a miscalibrated model, and a single model.

STRESSED = DESIGN.cohorts + LARGEST
# The four methods of the paper's Fig. 6.
STRESSED_METHODS = list(
    dict.fromkeys(
        ["h_total", "margin", "h_tau", "h_tau_ccr", CONFIG.reference, *ADDED_LABELS]
    )
)
STRESS_FIGURES = {
    "figS8a": "threshold",
    "figS8b": "prevalence",
    "figS8c": "slope",
    "figS8d": "pooling",
}
# The conditions of the grid are averaged in two groups.
STRESS_TITLES = {name: DESIGN.title(name) for name in DESIGN.cohorts}
for name in LARGEST:
    is_rare = DESIGN.conditions[name].prior <= 0.2
    STRESS_TITLES[name] = (
        "Grid, prevalence ≤ 0.2" if is_rare else "Grid, prevalence > 0.2"
    )

STRESS_TARGETS = [
    Target(
        name="tableS8",
        maker="deferlab.studies.stress.exhibits:stress_table",
        sources=["stress.csv", "stress_left_out.csv"],
        caption="studies/stress/captions/stress.rst",
        pages=["beyond"],
        options={"added": ADDED_LABELS},
        note=(
            f"{100 * CONFIG.headline_rate:g}% of the patients are deferred throughout."
        ),
    )
]
STRESS_TARGETS += [
    Target(
        name=name,
        maker="deferlab.studies.stress.exhibits:along_an_axis",
        sources=["stress.csv"],
        caption=f"studies/stress/captions/{axis}.rst",
        pages=["beyond"],
        options={"axis": axis, "added": ADDED_LABELS},
        titles=STRESS_TITLES,
    )
    for name, axis in STRESS_FIGURES.items()
]


if STRESSED:
    TARGETS += STRESS_TARGETS

    rule measure_stress:
        """Compute each method's errors under the changes of the stress study."""
        input:
            expand(POOLED, dataset=STRESSED),
        output:
            measures=f"{METRICS}/stress.csv",
            left_out=f"{METRICS}/stress_left_out.csv",
        log:
            log_file("measure_stress"),
        benchmark:
            benchmark_file("measure_stress/all")
        priority: 1  # one long job, which the others need not wait for
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            factors=CONFIG.stress.model_dump(),
            rate=CONFIG.headline_rate,
            methods=STRESSED_METHODS,
            added=ADDED_METHODS,
            code=code_of("stress/stress", *ADDED_SCORES),
        script:
            "scripts/stress.py"

    rule stress:
        """Change the threshold, the prevalence, the calibration and the pool."""
        input:
            exhibit_files(STRESS_TARGETS),
