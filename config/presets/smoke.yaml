# A corner of the grid and a small but real search: enough to run every rule.
grid:
  n: [300]
  prior: [0.15]
  d: [1.0]
cohorts:
  - name: GBSG2
    survset: GBSG2
    description: Breast cancer recurrence or death within 3 years
    time: time
    event: event
    horizon: 1095
    censored: drop
splits: 2
calibration_folds: 3
search:
  candidates: 3
  repeats: 1
spaces:
  xgboost:
    n_estimators: {range: [10, 30]}
    max_depth: {range: [1, 4]}
    subsample: {uniform: [0.6, 1.0]}
  random_forest:
    n_estimators: {range: [10, 30]}
    max_depth: {range: [2, 10]}
    class_weight: [balanced, balanced_subsample]
  extra_trees:
    n_estimators: {range: [10, 30]}
    max_features: {range: [1, 40]}
    class_weight: balanced
  logistic:
    C: {loguniform: [0.001, 10]}
    class_weight: balanced
  svc:
    C: {loguniform: [0.01, 1]}
    kernel: [linear, rbf]
    class_weight: balanced
resamples: 50
per_class:
  seeds: 2
  splits_per_seed: 1
  noise: [0.3]
neural:
  train_images: 300
  test_images: 100
  kl_weights: [1]
  noise: [0.3]
  shift: {seeds: 2, hidden: [16], rank: 4, epochs: 3, members: 5}
  end_to_end: {seeds: 2, hidden: [16], rank: 4, epochs: 3, members: 5}
  frozen: {seeds: 2, hidden: [16], rank: 4, epochs: 3, members: 5}
  retina: {seeds: 2, hidden: [16], rank: 4, epochs: 3, members: 5}
  grades: {seeds: 2, hidden: [16], rank: 4, epochs: 3, members: 5}
  dense: {hidden: [16], epochs: 2, passes: 5, ensemble: 2}
