"""The figures that only the first paper has."""
