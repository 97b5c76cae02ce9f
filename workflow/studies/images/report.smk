# The neural experiments' result tables, and the report that is drawn from them alone.


from deferlab.studies.images.results import TABLES, protocol, stored_tables

MEASURES = f"{NETWORKS}/measures"
STORED = ARCHIVE / "neural" if CONFIG.archive else ROOT / "resources/neural" / CONFIG.preset


MEASURED = {
    "shift": networks_of(["shift"], ["fashion.npy", "kmnist.npy"], NEURAL.low_rank),
    "noise": networks_of(["end_to_end", "frozen"], ["members.npy"], NEURAL.low_rank, NOISE_LEVELS),
    "graded": networks_of(["retina", "grades"], ["members.npy"], GRADED_POSTERIORS),
}
MEASURED = {kind: networks for kind, networks in MEASURED.items() if networks}
MEASURED_TABLES = [f"{MEASURES}/{name}.parquet" for kind in MEASURED for name in TABLES[kind]]


for kind, networks in MEASURED.items():

    rule:
        """Measure the networks of one of the second paper's experiments."""
        name:
            f"measure_{kind}"
        input:
            sorted({file for _, files in networks for file in files}),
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
            networks=networks,
            code=code_of("images/neural_measures"),
        script:
            "scripts/neural_measures.py"


rule neural_manifest:
    """Record how the networks' results were made."""
    input:
        MEASURED_TABLES,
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


rule neural_page:
    """Write the page of the networks' experiments."""
    input:
        unpack(neural_results),
        published=ROOT / "resources/neural/published.csv",
    output:
        directory(f"{NETWORKS}/figures"),
        directory(f"{NETWORKS}/tables"),
        page=f"{NETWORKS}/report.html",
        claims=f"{NETWORKS}/reproduction.csv",
    log:
        log_file("neural/page"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        papers_settings=protocol(resolve({"preset": "paper"}, ROOT).neural),
        archived=ARCHIVED,
        look=LOOK,
        settings=SETTINGS,
        template=TEMPLATE,
        code=code_of("images/neural_page"),
    script:
        "scripts/neural_page.py"


rule neural:
    """Train the second paper's networks, and write their page."""
    input:
        rules.neural_page.output.page,
