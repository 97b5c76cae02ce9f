"""The ensemble: splits, search, calibration and pooling."""
