# What the fast engine needs, which most sites grant. Each retry asks for more time and memory.
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
retries: 2
# With sacct, a cluster without accounting hangs, and a scancel goes unnoticed.
slurm-status-command: squeue

# This also makes fan_out=dataset the default.
set-threads:
  train_dataset: 4

set-resources:
  # Threads are capped at the login node's cores, and cpus_per_task is not.
  train_dataset: &several {cpus_per_task: 4, mem_mb: 4000 * attempt, runtime: 60 * attempt**2}
  train_model: *several
  train_member: &single {mem_mb: 4000 * attempt, runtime: 60 * attempt**2}
  fit_model: *single
  under_shift: *single
  under_noise: *single
  verify: *single
  image_features: *single
  cohort_network: *single
  backbone_features: *single
  shift_network: *single
  graded_network: *single
  noise_network: *single
