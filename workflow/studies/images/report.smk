# The neural experiments' result tables, and the report that is drawn from them alone.

MEASURES = f"{NETWORKS}/measures"
STORED = (
    ARCHIVE / "neural" if CONFIG.archive else ROOT / "resources/neural" / CONFIG.preset
)
PUBLISHED = ROOT / "resources/neural/published.csv"
NEEDS_TRAINING = (
    "these stored results have no single cases' scores, so use predictions=train"
)


for kind in TABLES:

    rule:
        """Measure the networks of one of Toure and Stephens's experiments."""
        name:
            f"measure_{kind}"
        input:
            when_wanted(files_to_measure, kind),
        output:
            **{name: f"{MEASURES}/{name}.parquet" for name in TABLES[kind]},
        log:
            log_file(f"neural/measure_{kind}"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            kind=kind,
            networks=when_wanted(networks_to_measure, kind),
            code=code_of("images/neural_measures"),
        script:
            "scripts/neural_measures.py"


rule neural_manifest:
    """Record how the networks' results were made."""
    input:
        all_tables,
    output:
        f"{MEASURES}/manifest.json",
    log:
        log_file("neural/manifest"),
    localrule: True
    conda:
        NEURAL_ENVIRONMENT
    resources:
        login=1,
    params:
        settings=protocol(NEURAL),
        code=code_of("images/neural_manifest"),
    script:
        "scripts/neural_manifest.py"


for chapter_name, chapter in CHAPTERS.items():

    rule:
        """Draw one chapter of Toure and Stephens's report."""
        name:
            f"figures_of_{chapter_name}"
        input:
            tables=when_wanted(tables_of, chapter.kind),
            published=PUBLISHED,
        output:
            neural_files(drawable(chapter)),
            sections=f"{NETWORKS}/chapters/{chapter_name}.json",
        log:
            log_file(f"neural/figures_of_{chapter_name}"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            login=1,
        params:
            chapter=chapter_name,
            footer=neural_footer,
            look=LOOK,
            settings=SETTINGS,
            code=code_of("images/neural_chapter"),
        script:
            "scripts/neural_chapter.py"


rule neural_page:
    """Write the page of the networks' experiments."""
    input:
        tables=all_tables,
        chapters=lambda wildcards: [
            f"{NETWORKS}/chapters/{name}.json" for name in chapters_that_run()
        ],
        manifest=[] if ARCHIVED else rules.neural_manifest.output,
        published=PUBLISHED,
    output:
        neural_files(VERDICTS),
        page=f"{NETWORKS}/report.html",
        finding=f"{NETWORKS}/finding.txt",
        claims=f"{NETWORKS}/reproduction.csv",
    log:
        log_file("neural/page"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        departures=when_wanted(departures_from_the_paper),
        left_out=left_out_of_the_page,
        footer=neural_footer,
        look=LOOK,
        settings=SETTINGS,
        template=TEMPLATE,
        code=code_of("images/neural_page"),
    script:
        "scripts/neural_page.py"


rule neural:
    """Run Toure and Stephens's experiments on images, and write their page."""
    input:
        rules.neural_page.output.page,


NEURAL_TARGETS = {
    entry.target: entry for each in CHAPTERS.values() for entry in each.entries
}


for entry in [*NEURAL_TARGETS.values(), *VERDICTS]:

    rule:
        name:
            entry.target
        input:
            (
                neural_files([entry])
                if entry in VERDICTS
                else when_wanted(files_of_target, entry.target)
            ),

    getattr(rules, entry.target).rule.docstring = (
        f"Toure and Stephens. {entry.explanation}"
    )


rule papers:
    """Draw both papers, and write the page that links to their reports."""
    input:
        findings=[f"{RESULTS}/finding.txt", rules.neural_page.output.finding],
        reports=[f"{RESULTS}/report.html", rules.neural_page.output.page],
    output:
        f"{RESULTS}/index.html",
    log:
        log_file("papers_page"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        banner=FOOTER,
        template=TEMPLATE,
        code=code_of("images/both_papers"),
    script:
        "scripts/both_papers.py"


if DESIGN.with_grid and has_stored_results():
    REPORTS += rules.papers.output
