# Every key's default, which is the paper's protocol. docs/config.md explains them.
# Start your own config from config.yaml: a copy of this file would undo whichever preset you choose.

format_version: 1
preset: quick
engine: fast
fan_out: member
only: []
threads: 16
predictions: train
archive: null
results: null
container: envs/deferlab.sif

grid:
  n: [300, 1000]
  prior: [0.05, 0.10, 0.15, 0.20, 0.30, 0.40, 0.50]
  d: [0.5, 1.0, 2.0, 3.0]
generator: null
replicates: 1

cohorts:
  - name: TRACE
    survset: TRACE
    description: Death from myocardial infarction within 3 months
    time: time
    event: event
    horizon: 0.25
    censored: drop
  - name: GBSG2
    survset: GBSG2
    description: Breast cancer recurrence or death within 3 years
    time: time
    event: event
    horizon: 1095
    censored: drop
  - name: cost
    survset: cost
    description: Death within 5 years of stroke
    time: time
    event: event
    horizon: 1826
    censored: drop

seed: 0
splits: 30
learners: {}
models: [xgboost, random_forest, extra_trees, logistic, svc]
calibration_folds: 5
model_seed: 42

search:
  candidates: 20
  folds: 3
  repeats: 5
  seed: 42
  score: continuous

# Table B2. A list is a choice, and `range` stops short of its upper bound, as Python's does.
spaces:
  xgboost:
    n_estimators: {range: [50, 251]}
    learning_rate: {uniform: [0.01, 0.1]}
    max_depth: {range: [1, 20]}
    subsample: {uniform: [0.4, 1.0]}
    gamma: {uniform: [0, 0.5]}
    scale_pos_weight: [1, 2, 3, 4, 5, 6, 7, 8, 9]
  random_forest:
    n_estimators: {range: [100, 1000, 5]}
    max_depth: {range: [1, 110]}
    min_samples_split: {range: [2, 30]}
    max_features: [log2, sqrt]
    class_weight: [balanced, balanced_subsample]
  extra_trees:
    n_estimators: {range: [1, 800, 5]}
    max_depth: {range: [1, 40]}
    max_features: {range: [1, 40]}
    class_weight: [balanced, balanced_subsample]
  logistic:
    C: {loguniform: [0.001, 1000]}
    max_iter: {range: [500, 1000]}
    fit_intercept: [true, false]
    class_weight: balanced
  svc:
    C: {loguniform: [0.0001, 10000]}
    kernel: [linear, poly, rbf, sigmoid]
    degree: {range: [2, 4]}
    gamma: {uniform: [0.001, 1.0]}
    coef0: [0, 0.5, 1]
    shrinking: [true, false]
    class_weight: balanced

round_probabilities: null

methods: []
reference: h_tau_ccr
rates: [0, 0.05, 0.10, 0.15, 0.20, 0.25, 0.30, 0.35, 0.40, 0.45, 0.50, 0.55, 0.60, 0.65, 0.70, 0.75, 0.80]
headline_rate: 0.3
resamples: 1000
bootstrap_seed: 42
point_estimate: full_sample
asymmetry_bins: deciles
exhibits: {width: null, footer: true}
stress:
  threshold: [0.25, 0.5, 1, 2, 4]
  prevalence: [0.25, 0.5, 1, 2, 4]
  slope: [0.5, 0.75, 1, 1.5, 2]

per_class:
  cohort:
    name: TRACE in four grades
    survset: TRACE
    description: Time to death from myocardial infarction, in years
    time: time
    event: event
    horizon: [5, 1, 0.25]
    censored: drop
    critical: [2, 3]
  seeds: 5
  splits_per_seed: 3
  noise: [0.1, 0.2, 0.3, 0.4, 0.5]

neural:
  data: data/images
  train_images: 50000
  test_images: 10000
  kl_weights: [0, 1]
  noise: [0.1, 0.2, 0.3, 0.4, 0.5]
  shift: {seeds: 5, hidden: [1200, 1200], rank: 25, batch: 128, epochs: 50, members: 50}
  end_to_end: {seeds: 5, hidden: [400, 400], rank: 15, batch: 128, epochs: 50, members: 50}
  frozen: {seeds: 5, hidden: [128], rank: 32, batch: 128, epochs: 50, members: 50}
  retina: {seeds: 20, hidden: [128, 128], rank: 15, batch: 64, epochs: 50, members: 30}
  grades: {seeds: 5, hidden: [400, 400], rank: 15, batch: 128, epochs: 50, members: 30}
  dense: {hidden: [128, 128], epochs: 20, dropout: 0.3, passes: 30, ensemble: 5}
  # Fashion-MNIST's checksums are of the unpacked values, and the others are of the files.
  sources:
    fashion_train_images:
      url: https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/train-images-idx3-ubyte.gz
      sha256: 2e487a6c89124f78f2d7521542223cafe96f7123c3ca13d447772ac6ecbb3012
    fashion_train_labels:
      url: https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/train-labels-idx1-ubyte.gz
      sha256: 657fbd221bfc9f4198cc14b5619cc33ec57c58dd0e47af4d99d6650759e869a7
    fashion_test_images:
      url: https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/t10k-images-idx3-ubyte.gz
      sha256: c867c93ff95360594e8ec3287995350b824dd110b11595c0e13d5423f621867a
    fashion_test_labels:
      url: https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/t10k-labels-idx1-ubyte.gz
      sha256: 3d0e6c6ea990b53b6f8f500a41cac93881d981b315f84578b7d915342ade01e9
    kmnist:
      url: http://codh.rois.ac.jp/kmnist/dataset/kmnist/kmnist-test-imgs.npz
      sha256: 692d824896bec8f3c357ebf7a0fe904ed67ac632ce953d0b58f7fbef7bb27d87
    retina:
      url: https://zenodo.org/records/10519652/files/retinamnist.npz?download=1
      sha256: 254915f5f0a2074665c4676356824cf4ef4a3bcab233894b4bafcaf48962bd69

verify:
  members: 2
  seed: 0
