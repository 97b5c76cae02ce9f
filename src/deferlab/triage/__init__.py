"""A rule in use: what it promises, its file, its lists, and planning and
monitoring it.
"""
