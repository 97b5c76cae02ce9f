"""What each method would do with the true probabilities, and what it costs."""
