"""Selective prediction under class imbalance."""
