"""Outcomes with censoring: a fair sample of the patients who were followed to a
horizon.
"""
