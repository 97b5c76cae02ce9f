"""The second paper's experiments on images."""
