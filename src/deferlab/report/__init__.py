"""Figures, tables and pages. They draw what other modules computed."""
