# The first paper's figures and tables, under its own names for them.

from deferlab.studies.imbalance.claims import stand_ins_note

OWN, SHARED = "deferlab.studies.imbalance", "deferlab.report"
ADDED = {"added": ADDED_LABELS}
HAS_OWN_SUBJECT = CONFIG.reference != "h_tau_ccr"
HAS_TABLE_S1 = HAS_OWN_SUBJECT or bool(CONFIG.methods)
RATE = ADDED | {"rate": CONFIG.headline_rate}
SLOPE = RATE | {"slope_to": max(rate for rate in CONFIG.rates if rate <= 0.5)}
POINT = {"point": CONFIG.point_estimate}


def of_the_paper(name, maker, sources, about, options={}, **fields):
    """A caption has the name of the function that makes its figure or table."""
    function = maker.partition(":")[2]
    caption = f"studies/imbalance/captions/{function.removesuffix('_table')}.rst"
    pages = ["report"] if DESIGN.with_grid or about != "grid" else []
    return Target(name, maker, sources, caption, pages, options, about, **fields)


def by_dataset(name, maker, datasets, file, about, options={}, **fields):
    sources = [f"{dataset}/{file}" for dataset in datasets]
    titles = {dataset: DESIGN.title(dataset) for dataset in datasets}
    note = stand_ins_note(
        [cohort for cohort in datasets if cohort in DESIGN.open_cohorts]
    )
    return of_the_paper(
        name, maker, sources, about, options, titles=titles, note=note, **fields
    )


def of_the_grid(n, phase, scaling, panels, asymmetry):
    figures = (
        (phase, "phase_diagram", "phase_diagram.csv", RATE),
        (scaling, "scaling", "scaling.csv", SLOPE),
        (panels, "sensitivity_panels", "curves.csv", RATE),
    )
    for name, maker, file, options in figures:
        yield of_the_paper(
            name, f"{OWN}.figures.grid:{maker}", [f"n{n}/{file}"], "grid", options, n=n
        )
    maker = f"{SHARED}.figures.asymmetry:asymmetry"
    yield by_dataset(
        asymmetry, maker, DESIGN.asymmetry_panels(n), "asymmetry.csv", "grid", n=n
    )


def of_the_cohorts():
    areas = f"{SHARED}.tables:areas_table"
    exhibits = [
        ("fig5", f"{SHARED}.figures.asymmetry:asymmetry", "asymmetry.csv", {}),
        ("fig6", f"{SHARED}.figures.curves:trajectories", "curves.csv", RATE),
        ("figD7", f"{SHARED}.figures.curves:queue_filtering", "curves.csv", RATE),
        ("table2", areas, "areas.csv", {"support": "sweep"} | POINT),
        ("tableD3", areas, "areas.csv", {"support": "common"} | POINT),
        (
            "tableA1",
            f"{OWN}.baseline:characteristics_table",
            "characteristics.parquet",
            {},
        ),
    ]
    if HAS_TABLE_S1:
        options = ADDED | POINT | {"reference": CONFIG.reference}
        exhibits.append(
            ("tableS1", f"{SHARED}.tables:added_table", "added_areas.csv", options)
        )
    for name, maker, file, options in exhibits:
        yield by_dataset(name, maker, DESIGN.cohorts, file, "cohorts", options)
    titles = {cohort: DESIGN.title(cohort) for cohort in DESIGN.cohorts}
    maker = f"{OWN}.learners:learners_table"
    yield of_the_paper("tableS10", maker, ["learners.csv"], "cohorts", titles=titles)


def of_the_method():
    methods = {"added": [method.model_dump() for method in CONFIG.methods]}
    spaces = {
        "spaces": {model: CONFIG.spaces.get(model, {}) for model in CONFIG.models}
    }
    yield of_the_paper(
        "fig1", f"{OWN}.figures.concepts:failure_modes", ["formulas.csv"], "method"
    )
    yield of_the_paper(
        "fig2", f"{OWN}.figures.concepts:pipeline", ["pipeline.csv"], "method"
    )
    yield of_the_paper("table1", f"{OWN}.protocol:methods_table", [], "method", methods)
    yield of_the_paper("tableB2", f"{OWN}.protocol:spaces_table", [], "method", spaces)
    both = (
        DESIGN.asymmetry_panels(DESIGN.sizes[-1]) if DESIGN.with_grid else []
    ) + DESIGN.cohorts
    maker = f"{SHARED}.figures.asymmetry:asymmetry_by_measure"
    yield by_dataset("figS1", maker, both, "asymmetry.csv", "both papers")


TARGETS += of_the_method()
TARGETS += of_the_cohorts() if DESIGN.cohorts else []
# The main text has the largest sample size, and the appendix the smallest and any
# between.
TARGETS += of_the_grid(DESIGN.sizes[-1], "fig3", "fig4", "figC3", "figC6")
TARGETS += of_the_grid(DESIGN.sizes[0], "figC1", "figC2", "figC4", "figC5")
for size in DESIGN.sizes[1:-1]:
    TARGETS += of_the_grid(size, *(f"figC{number}_n{size}" for number in (1, 2, 4, 5)))
