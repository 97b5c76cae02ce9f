# The first paper's findings on the open cohorts of SurvSet.

SURVEYED = "Logistic regression on cohorts from the SurvSet package, whatever the preset."
TARGETS += [
    Target(
        name="figS7",
        maker="deferlab.studies.survey.exhibits:survey",
        sources=["survey_cells.csv", "survey_boundary.csv"],
        caption="studies/survey/captions/survey.rst",
        pages=["beyond"],
        footer=SURVEYED,
    ),
    Target(
        name="tableS7",
        maker="deferlab.studies.survey.exhibits:survey_table",
        sources=["survey_findings.csv"],
        caption="studies/survey/captions/survey.rst",
        pages=["beyond"],
        footer=SURVEYED,
    ),
]


rule survey:
    """Try the paper's findings on the cohorts of SurvSet."""
    output:
        cells=f"{METRICS}/survey_cells.csv",
        findings=f"{METRICS}/survey_findings.csv",
        boundary=f"{METRICS}/survey_boundary.csv",
    log:
        log_file("survey"),
    priority: 2  # the longest job, and one that waits for no other
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login=1,
    params:
        versions=versions(*NUMERICAL, "SurvSet"),
        code=code_of("survey/survey"),
    script:
        "scripts/survey.py"
