"""Deferral rules and their evaluation. Imports no learner and no plotting library."""
