# A rule for each target that the studies have listed, and the page that the smaller
# ones share.

from deferlab.report.wording import in_numerical_order

REPORTED = [target for target in TARGETS if "report" in target.pages]
BEYOND = [target for target in TARGETS if "beyond" in target.pages]
BEYOND.sort(key=lambda target: in_numerical_order(target.name))


for exhibit in TARGETS:

    rule:
        name:
            exhibit.name
        input:
            [f"{METRICS}/{source}" for source in exhibit.sources],
        output:
            report(
                exhibit_files([exhibit])[0],
                caption=str(ROOT / "workflow" / exhibit.caption),
                category=exhibit.about.capitalize(),
                labels={"Name": exhibit.label},
            ),
            exhibit_files([exhibit])[1:],
        log:
            log_file(exhibit.name),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            maker=exhibit.maker,
            options=exhibit.options,
            n=exhibit.n,
            note=exhibit.note,
            titles=exhibit.titles,
            look=LOOK,
            settings=SETTINGS,
            footer=exhibit.footer or FOOTER,
            code=code_of("exhibit", exhibit.maker),
        script:
            "../scripts/exhibit.py"

    # A docstring in the rule itself could not differ from one exhibit to the next.
    getattr(rules, exhibit.name).rule.docstring = exhibit.explanation(
        ROOT / "workflow"
    )


rule beyond_page:
    """Write the page of the further studies."""
    input:
        shown=[exhibit_files([target])[0] for target in BEYOND],
        captions=[ROOT / "workflow" / target.caption for target in BEYOND],
    output:
        f"{RESULTS}/beyond/report.html",
    log:
        log_file("beyond_page"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        exhibits=[target.described for target in BEYOND],
        left_out=LEFT_OUT,
        origin=FOOTER,
        template=TEMPLATE,
        code=code_of("beyond_page"),
    script:
        "../scripts/beyond_page.py"
