"""The pages and figures of an assessment, for `evaluate` and for a cohort in the
workflow.
"""
