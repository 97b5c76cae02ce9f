cores: all
# The default scheduler solves an integer programme for each job, at three times the cost.
scheduler: greedy
# Safe after a crash: outputs are atomic, and finished members come back from their checkpoints.
rerun-incomplete: true
keep-going: true
quiet: [host, reason]
