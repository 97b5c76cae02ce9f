"""`deferlab evaluate`, and the same assessment of a cohort in the workflow."""
