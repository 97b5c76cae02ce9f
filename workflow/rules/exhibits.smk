# The figures and tables. Each is a rule under its name in the paper, such as `fig3`.

from collections import namedtuple

from deferlab.report.wording import origin

# `kind` names both the function that makes it and its caption in workflow/report/.
Exhibit = namedtuple("Exhibit", "name kind about inputs options", defaults=[{}])


def grid_figures(n, phase, scaling, panels, asymmetry):
    tables = {
        (phase, "phase_diagram"): metrics("phase_diagram.csv", [f"n{n}"]),
        (scaling, "scaling"): metrics("scaling.csv", [f"n{n}"]),
        (panels, "sensitivity_panels"): metrics("curves.csv", [f"n{n}"]),
        (asymmetry, "asymmetry"): metrics("asymmetry.csv", asymmetry_panels(n)),
    }
    return [Exhibit(*names, "grid", inputs, {"n": n}) for names, inputs in tables.items()]


def cohort_exhibits():
    curves, areas = metrics("curves.csv", COHORTS), metrics("areas.csv", COHORTS)
    point = settings("point_estimate")
    return [
        Exhibit("fig5", "asymmetry", "cohorts", metrics("asymmetry.csv", COHORTS), {"n": None}),
        Exhibit("fig6", "trajectories", "cohorts", curves),
        Exhibit("figD7", "queue_filtering", "cohorts", curves),
        Exhibit("table2", "areas", "cohorts", areas, {"support": "sweep", **point}),
        Exhibit("tableD3", "areas", "cohorts", areas, {"support": "common", **point}),
        Exhibit(
            "tableA1", "characteristics", "cohorts", metrics("characteristics.parquet", COHORTS)
        ),
    ]


JOINED = (asymmetry_panels(SIZES[-1]) if WITH_GRID else []) + COHORTS
SPACES = {model: config["spaces"][model] for model in config["models"]}
EXHIBITS = [
    Exhibit("fig1", "failure_modes", "method", [rules.describe_protocol.output.formulas]),
    Exhibit("fig2", "pipeline", "method", [rules.describe_protocol.output.pipeline]),
    Exhibit("table1", "methods", "method", []),
    Exhibit("tableB2", "spaces", "method", [], {"spaces": SPACES}),
    Exhibit("figS1", "asymmetry_by_measure", "both papers", metrics("asymmetry.csv", JOINED)),
    *(cohort_exhibits() if COHORTS else []),
    # The main text has the largest sample size, and the appendix the smallest and any between.
    *grid_figures(SIZES[-1], "fig3", "fig4", "figC3", "figC6"),
    *grid_figures(SIZES[0], "figC1", "figC2", "figC4", "figC5"),
    *(e for n in SIZES[1:-1] for e in grid_figures(n, *(f"figC{i}_n{n}" for i in (1, 2, 4, 5)))),
]
# Those that the config's data sets call for, in the paper's order: main text, then appendices.
SHOWN = sorted(
    (exhibit for exhibit in EXHIBITS if WITH_GRID or exhibit.about != "grid"),
    key=lambda e: (re.sub(r"^(fig|table)\d*", "", e.name), e.name),
)
TITLES = {stem: entry["name"] for stem, entry in ENTRIES.items()} | {
    name: f"N={c.n}, d={c.d:g}, π={c.prior:g}" for name, c in CONDITIONS.items()
}


def files_of(exhibit):
    """The first is the one that the reports show."""
    if exhibit.name.startswith("fig"):
        return [f"{RESULTS}/figures/{exhibit.name}.{suffix}" for suffix in ("png", "pdf")]
    return [f"{RESULTS}/tables/{exhibit.name}.{suffix}" for suffix in ("html", "csv", "tex", "md")]


def exhibit_files(prefix="", about=None):
    chosen = [exhibit for exhibit in EXHIBITS if exhibit.about == about] if about else SHOWN
    return [path for e in chosen if e.name.startswith(prefix) for path in files_of(e)]


def label(exhibit):
    return exhibit.name.replace("fig", "Figure ").replace("table", "Table ").replace("_n", ", N = ")


def caption(exhibit):
    return str(ROOT / f"workflow/report/{exhibit.kind}.rst")


def titles(exhibit):
    datasets = (Path(path).parent.name for path in exhibit.inputs)
    return {dataset: TITLES[dataset] for dataset in datasets if dataset in TITLES}


FIGURE_CODE = source_digest("report/figures/*.py", "report/style.py", "report/wording.py")
TABLE_CODE = source_digest(
    *(f"report/{m}.py" for m in ("tables", "protocol", "typeset", "wording"))
)

for exhibit in EXHIBITS:
    IS_FIGURE = exhibit.name.startswith("fig")

    rule:
        name:
            exhibit.name
        input:
            exhibit.inputs,
        output:
            report(
                files_of(exhibit)[0],
                caption=caption(exhibit),
                category=exhibit.about.capitalize(),
                labels={"Name": label(exhibit)},
            ),
            files_of(exhibit)[1:],
        log:
            log_file(exhibit.name),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            kind=exhibit.kind,
            options=exhibit.options,
            titles=titles(exhibit),
            footer=origin(config),
            code=FIGURE_CODE if IS_FIGURE else TABLE_CODE,
        script:
            "../scripts/exhibit.py"
