"""Learners that stand in for library code, each tested against that library."""
