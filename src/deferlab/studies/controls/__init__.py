"""Whether the asymmetry of variance is more than the shape of the logistic curve."""
