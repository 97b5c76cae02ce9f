"""The second paper's experiments on shift and label noise, on clinical tables."""
