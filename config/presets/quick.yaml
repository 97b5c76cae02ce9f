# The whole study in minutes: fixed moderate settings in place of the search.
fan_out: row
# A data set takes seconds, so a core is better spent on the next one than on a second worker.
threads: 1
calibration_folds: 3
spaces:
  xgboost: {n_estimators: 40, learning_rate: 0.1, max_depth: 3}
  random_forest: {n_estimators: 150, max_depth: 10, min_samples_split: 10, class_weight: balanced}
  extra_trees: {n_estimators: 80, max_depth: 10, max_features: 10, class_weight: balanced}
  logistic: {C: 0.05, class_weight: balanced}
  svc: {C: 0.3, kernel: rbf, gamma: 0.02, class_weight: balanced}
neural:
  train_images: 10000
  test_images: 2000
  noise: [0.1, 0.3, 0.5]
  shift: {seeds: 3, hidden: [400, 400]}
  end_to_end: {seeds: 2}
  frozen: {seeds: 2}
  retina: {seeds: 3}
  grades: {seeds: 2}
