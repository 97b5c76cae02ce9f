"""What the command line does with files: read, call the library, write, and say what
happened.
"""
