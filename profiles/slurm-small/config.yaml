# What the fast engine needs, which most sites grant. Each retry asks for more time and memory,
# up to what the partition grants.
__use_yte__: true
__definitions__:
  - from deferlab.launch.site import Site
__variables__:
  # If your copy names an account or a partition in `default-resources`, name it here too, as in
  # Site.of_this_run(account="lab", partition="long").
  site: ?Site.of_this_run()
  several: ?site.growing(minutes=60, cpus=4, megabytes=4000)
  single: ?site.growing(minutes=60, cpus=1, megabytes=4000)

executor: slurm
jobs: ?site.room_for_jobs(most=100)
# Each rule that runs on the login node takes one of these.
resources: {login: 2}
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
  train_dataset: ?several
  train_row: ?several
  train_model: ?several
  train_member: ?single
  fit_model: ?single
  under_shift: ?single
  under_noise: ?single
  verify: ?single
  image_features: ?single
  cohort_network: ?single
  shifted_cohort_network: ?single
  noisy_cohort_network: ?single
  external_features: ?single
  backbone_features: ?single
  shift_network: ?single
  graded_network: ?single
  noise_network: ?single
