from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/start.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/archive.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/exhibits.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/beyond.smk"
include: "workflow/rules/decisions.smk"
include: "workflow/rules/per_class.smk"
include: "workflow/rules/neural_common.smk"
include: "workflow/rules/neural.smk"
include: "workflow/rules/neural_report.smk"


rule all:
    default_target: True
    input:
        REPORTS,


rule synthetic:
    input:
        f"{RESULTS}/metrics/synthetic_curves.csv",
        exhibit_files(e for e in EXHIBITS if e.about == "grid"),


rule cohorts:
    input:
        exhibit_files(e for e in EXHIBITS if e.about == "cohorts"),
        COHORT_PAGES,


rule figures:
    input:
        exhibit_files(e for e in REPORTED_EXHIBITS if e.is_figure),


rule tables:
    input:
        exhibit_files(e for e in REPORTED_EXHIBITS if not e.is_figure),


rule beyond:
    input:
        rules.beyond_page.output,


rule per_class:
    input:
        COHORT_PAGES or rules.experiments_page.output,


rule neural:
    input:
        rules.neural_page.output.page,


# Snakemake keeps only the last handler of each kind, so they all stand here.
onstart:
    start_run()
    fetch_image_files()


onsuccess:
    end_run()
    announce_reports()


onerror:
    end_run()
    logger.error(f"Each failed job's traceback is in its log, under {RESULTS}/logs/")
