#!/usr/bin/env bash
# The paper's layout without a long process on the login node: one array task per data set, and
# then one small job for the figures. The arguments are Snakemake's:
#
#   profiles/slurm/array.sh --config preset=paper
#
# sbatch reads SBATCH_ACCOUNT and SBATCH_PARTITION from the environment.
set -euo pipefail

mkdir -p results/slurm
TARGETS=$(mktemp results/slurm/targets.XXXXXX)
deferlab run list_training "$@" --quiet all >"$TARGETS"
export TARGETS

# The tasks' files are disjoint, and a lock would outlive a task that is killed.
array=$(
  sbatch --parsable --job-name=deferlab --array="1-$(wc -l <"$TARGETS")" \
    --cpus-per-task=16 --mem=60000 --time=72:00:00 --output=results/slurm/%A_%a.log \
    /dev/stdin "$@" <<'TASK'
#!/usr/bin/env bash
deferlab run "$(sed -n "${SLURM_ARRAY_TASK_ID}p" "$TARGETS")" "$@" \
  --cores "$SLURM_CPUS_PER_TASK" --set-threads "train_dataset=$SLURM_CPUS_PER_TASK" --nolock
TASK
)

figures=$(
  sbatch --parsable --job-name=deferlab-report --dependency="afterok:${array%%;*}" \
    --kill-on-invalid-dep=yes --cpus-per-task=2 --mem=4000 --time=1:00:00 \
    --output=results/slurm/%j.log /dev/stdin "$@" <<'REPORT'
#!/usr/bin/env bash
deferlab run "$@" --cores "$SLURM_CPUS_PER_TASK" --set-threads train_dataset=1
REPORT
)
echo "Submitted array $array and report job $figures. Their logs are in results/slurm/."
