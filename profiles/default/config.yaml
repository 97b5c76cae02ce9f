cores: all
# The default scheduler solves an integer programme for each job, at three times the cost.
scheduler: greedy
# Safe after a crash: outputs are atomic, and finished members come back from their checkpoints.
rerun-incomplete: true
# Each rule has a hash of its code in `params`. Snakemake's own trigger also counts a comment.
rerun-triggers: [mtime, params, input, software-env]
keep-going: true
quiet: [host]
