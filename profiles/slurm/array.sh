#!/usr/bin/env bash
# The paper's layout without a long process on the login node: one array task per data set, and
# then one small job for the figures. The arguments are Snakemake's options, without a target:
#
#   profiles/slurm/array.sh --config preset=paper
#
# sbatch reads SBATCH_ACCOUNT and SBATCH_PARTITION from the environment. SBATCH_TIMELIMIT,
# SBATCH_MEM_PER_NODE and DEFERLAB_CPUS replace the paper's request for each task.
set -euo pipefail

time=${SBATCH_TIMELIMIT:-72:00:00} cpus=${DEFERLAB_CPUS:-16} memory=${SBATCH_MEM_PER_NODE:-60000}
"$(dirname "$(command -v deferlab)")/python" -m deferlab.launch.site "$time" "$cpus" "$memory"

# -ef compares the folders themselves, whichever symbolic links lead to them.
earlier=$(squeue --all -h --me --name=deferlab,deferlab-report -o '%F|%Z' |
  while IFS='|' read -r job folder; do [[ $folder -ef . ]] && echo "$job"; done |
  sort -u | xargs) || true
if [[ $earlier ]]; then
  echo "Error: jobs of an earlier run in this folder are still queued or running: wait for them," \
    "or end them with \`scancel $earlier\`." >&2
  exit 1
fi

mkdir -p results/slurm
TARGETS=$(mktemp results/slurm/targets.XXXXXX)
deferlab run list_training "$@" --set-threads train_dataset=1 --quiet all >"$TARGETS"
export TARGETS
if [[ ! -s $TARGETS ]] || grep -qvE '\.(parquet|html)$' "$TARGETS"; then
  echo "Error: with an option such as -n, Snakemake runs nothing, so nothing was submitted." \
    "To see the plan, give the same options to \`deferlab run\`." >&2
  exit 1
fi

# The array is held until the report's job is accepted too, so that it is all or nothing.
refused() {
  [[ ${array:-} ]] && scancel "${array%%;*}"
  echo "Error: SLURM refused the $(wc -l <"$TARGETS") tasks or the report's job, so nothing runs." \
    "Under a cap on submitted jobs, use Snakemake with --profile profiles/slurm-small." >&2
  exit 1
}

# The tasks' files are disjoint, and a lock would outlive a task that is killed.
# A site may set SBATCH_EXPORT=NONE, and the jobs need this shell's PATH and TARGETS.
array=$(
  sbatch --parsable --job-name=deferlab --array="1-$(wc -l <"$TARGETS")" --export=ALL \
    --hold --cpus-per-task="$cpus" --mem="$memory" --time="$time" --output=results/slurm/%A_%a.log \
    /dev/stdin "$@" <<'TASK'
#!/usr/bin/env bash
deferlab run "$(sed -n "${SLURM_ARRAY_TASK_ID}p" "$TARGETS")" "$@" \
  --cores "$SLURM_CPUS_PER_TASK" --set-threads "train_dataset=$SLURM_CPUS_PER_TASK" --nolock
TASK
) || refused

figures=$(
  sbatch --parsable --job-name=deferlab-report --dependency="afterok:${array%%;*}" --export=ALL \
    --kill-on-invalid-dep=yes --cpus-per-task=2 --mem=4000 --time="${SBATCH_TIMELIMIT:-1:00:00}" \
    --output=results/slurm/%j.log /dev/stdin "$@" <<'REPORT'
#!/usr/bin/env bash
deferlab run "$@" --cores "$SLURM_CPUS_PER_TASK" --set-threads train_dataset=1
REPORT
) || refused
scontrol release "${array%%;*}"
echo "Submitted array $array and report job $figures. Their logs are in results/slurm/."
