"""One folder for each study.

Its rules are in the folder of the same name in workflow/studies.
"""
