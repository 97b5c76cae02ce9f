"""Data sets to train on: the synthetic grid and real cohorts."""
