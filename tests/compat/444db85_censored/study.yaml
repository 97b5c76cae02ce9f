preset: quick
models: [logistic]
splits: 3
cohorts:
  - {name: Liver, file: cohort.csv, time: days, event: status, positive: D, horizon: 365, limits: {missed: 0.2}}
