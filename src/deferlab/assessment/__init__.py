"""How well a model or a rule did: accuracy, the table of decisions, and verdicts on
limits.
"""
