# The paper's protocol, with four behaviours of its authors' code that the text does not describe.
search:
  score: hard
round_probabilities: 2
point_estimate: bootstrap_mean
asymmetry_bins: fixed_width
