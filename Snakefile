from snakemake.utils import min_version

min_version("9.27")


report: "workflow/description.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/start.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/archive.smk"
include: "workflow/rules/decisions.smk"
include: "workflow/rules/per_class.smk"
# The studies. Each lists its targets, from which the last two files make rules and pages.
include: "workflow/studies/imbalance/rules.smk"
include: "workflow/studies/robustness/rules.smk"
include: "workflow/studies/images/rules.smk"
include: "workflow/studies/perfect_model/rules.smk"
include: "workflow/studies/replicates/rules.smk"
include: "workflow/studies/controls/rules.smk"
include: "workflow/studies/conformal/rules.smk"
include: "workflow/studies/survey/rules.smk"
include: "workflow/rules/exhibits.smk"
include: "workflow/studies/imbalance/report.smk"


rule all:
    default_target: True
    input:
        REPORTS,


rule synthetic:
    input:
        f"{RESULTS}/metrics/synthetic_curves.csv",
        exhibit_files(e for e in TARGETS if e.about == "grid"),


rule cohorts:
    input:
        exhibit_files(e for e in TARGETS if e.about == "cohorts"),
        COHORT_PAGES,


rule figures:
    input:
        exhibit_files(e for e in REPORTED if e.is_figure),


rule tables:
    input:
        exhibit_files(e for e in REPORTED if not e.is_figure),


rule beyond:
    input:
        rules.beyond_page.output,


# Snakemake keeps only the last handler of each kind, so they all stand here.
onstart:
    start_run()


onsuccess:
    end_run()
    announce_reports()


onerror:
    end_run()
    logger.error(f"Each failed job's traceback is in its log, under {RESULTS}/logs/")
