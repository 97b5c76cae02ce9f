format_version: 1
preset: smoke
fan_out: dataset
threads: 1
grid: {n: [60], prior: [0.3], d: [1.0]}
cohorts:
  - name: Our clinic
    description: Relapse within a year
    file: cohort.csv
    outcome: outcome
    positive: relapse
    id: patient
    group: family
    drop: [risk]
    categorical: [stage]
    missing: {marker: -99}
    tau: 0.25
splits: 8
models: [logistic, extra_trees]
spaces:
  logistic: {C: 1e-1}
rates: [0, 0.3, 0.6]
resamples: 30
