"""What happens before any job: the design of a run, its checks, and `deferlab run`."""
