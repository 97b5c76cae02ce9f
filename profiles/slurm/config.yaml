# The paper's layout (its Appendix B.1). docs/cluster.md shows how to add an account and a partition.
__use_yte__: true
__definitions__:
  - from deferlab.launch.site import Site
__variables__:
  # If your copy names an account or a partition in `default-resources`, name it here too, as in
  # Site.of_this_run(account="lab", partition="long").
  site: ?Site.of_this_run()

executor: slurm
jobs: ?site.room_for_jobs(most=100)
# Each rule that runs on the login node takes one of these.
resources: {login: 2}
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
  train_row: {cpus_per_task: 16, mem_mb: 60000, runtime: 4320}
  train_model: {cpus_per_task: 4, mem_mb: 8000, runtime: 720}
  train_member: {mem_mb: 2000, runtime: 120}
  fit_model: {mem_mb: 8000, runtime: 720}
  under_shift: {mem_mb: 2000, runtime: 720}
  under_noise: {mem_mb: 2000, runtime: 720}
  verify: {mem_mb: 2000, runtime: 60}
  image_features: {mem_mb: 4000, runtime: 720}
  cohort_network: {mem_mb: 8000, runtime: 720}
  shifted_cohort_network: {mem_mb: 8000, runtime: 720}
  noisy_cohort_network: {mem_mb: 8000, runtime: 720}
  external_features: {mem_mb: 8000, runtime: 720}
  backbone_features: {mem_mb: 4000, runtime: 60}
  shift_network: {mem_mb: 4000, runtime: 60}
  graded_network: {mem_mb: 4000, runtime: 60}
  noise_network: {mem_mb: 4000, runtime: 60}
