"""The first paper's findings on the open cohorts of SurvSet."""
