# The first paper's findings on the open cohorts of SurvSet.

SURVEYED = (
    "Logistic regression on cohorts from the SurvSet package, whatever the preset."
)
# The methods whose wins and losses are counted.
SURVEY_SUBJECTS = [*ADDED_LABELS, *([CONFIG.reference] if HAS_OWN_SUBJECT else [])]
SURVEY_TARGETS = [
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
        sources=[
            "survey_findings.csv",
            *(["survey_wins.csv"] if SURVEY_SUBJECTS else []),
        ],
        options={"added": ADDED_LABELS},
        caption="studies/survey/captions/survey.rst",
        pages=["beyond"],
        footer=SURVEYED,
    ),
]
TARGETS += SURVEY_TARGETS


rule survey:
    """Try the paper's findings, and any added methods, on the cohorts of SurvSet."""
    input:
        exhibit_files(SURVEY_TARGETS),


rule measure_survey:
    """Fit a model to each cohort of SurvSet, and try every method on it."""
    output:
        cells=f"{METRICS}/survey_cells.csv",
        findings=f"{METRICS}/survey_findings.csv",
        boundary=f"{METRICS}/survey_boundary.csv",
        wins=f"{METRICS}/survey_wins.csv",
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
        subjects=SURVEY_SUBJECTS,
        added=ADDED_METHODS,
        code=code_of("survey/survey", *ADDED_SCORES),
    script:
        "scripts/survey.py"
