"""How the methods fare when the threshold, the prevalence, the calibration or the pool
changes.
"""
