# The figures and tables. Each is a rule under its name in the paper, such as `fig3`.

from deferlab.report.exhibits import exhibits, left_out

EXHIBITS = exhibits(DESIGN)
# The grid's figures are always targets, but are in the report only if the grid runs.
UNREPORTED = ["beyond"] if DESIGN.with_grid else ["beyond", "grid"]
REPORTED_EXHIBITS = [e for e in EXHIBITS if e.about not in UNREPORTED]


for exhibit in EXHIBITS:

    rule:
        name:
            exhibit.name
        input:
            [f"{METRICS}/{source}" for source in exhibit.sources],
        output:
            report(
                exhibit_files([exhibit])[0],
                caption=str(ROOT / "workflow/report" / exhibit.caption),
                category=exhibit.about.capitalize(),
                labels={"Name": exhibit.label},
            ),
            exhibit_files([exhibit])[1:],
        log:
            log_file(exhibit.name),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            maker=exhibit.maker,
            options=exhibit.options,
            n=exhibit.n,
            titles={dataset: DESIGN.title(dataset) for dataset in exhibit.datasets},
            footer=exhibit.footer or FOOTER,
            code=code_of("exhibit", exhibit.maker),
        script:
            "../scripts/exhibit.py"
