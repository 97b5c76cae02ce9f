"""Neural posteriors, which need the `neural` extra.

Each writes members x cases x classes.
"""
