"""Epistemic uncertainty by class (Toure and Stephens), and rejection for any number of
classes.
"""
