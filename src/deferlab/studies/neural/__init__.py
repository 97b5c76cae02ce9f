"""The second paper's experiments, from the members that the networks wrote. None needs JAX."""
