# The paper's layout (its Appendix B.1). docs/cluster.md shows how to add an account and a partition.
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
# A cancelled or timed-out job starts again from its checkpoints.
retries: 2
# With sacct, a cluster without accounting hangs, and a scancel goes unnoticed.
slurm-status-command: squeue

# This also makes fan_out=dataset the default.
set-threads:
  train_dataset: 16

set-resources:
  # Threads are capped at the login node's cores, and cpus_per_task is not.
  train_dataset: {cpus_per_task: 16, mem_mb: 60000, runtime: 4320}
  train_model: {cpus_per_task: 4, mem_mb: 8000, runtime: 720}
  train_member: {mem_mb: 2000, runtime: 120}
  fit_model: {mem_mb: 8000, runtime: 720}
  under_shift: {mem_mb: 2000, runtime: 720}
  under_noise: {mem_mb: 2000, runtime: 720}
  verify: {mem_mb: 2000, runtime: 60}
  image_features: {mem_mb: 4000, runtime: 720}
  cohort_network: {mem_mb: 8000, runtime: 720}
  backbone_features: {mem_mb: 4000, runtime: 60}
  shift_network: {mem_mb: 4000, runtime: 60}
  graded_network: {mem_mb: 4000, runtime: 60}
  noise_network: {mem_mb: 4000, runtime: 60}
