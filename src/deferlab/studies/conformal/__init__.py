"""Conformal prediction and guaranteed cut-offs against the paper's methods."""
