# What happens as a run starts and ends.

from deferlab.launch import site
from snakemake_logger_plugin_deferlab import patches

# It outlasts a run on a cluster only if Snakemake is killed.
SUBMITTING = Path(RESULTS, ".submitting")


def start_run():
    if "list_training" in (targets := workflow.dag_settings.targets) and len(targets) > 1:
        sys.exit("Error: array.sh and list_training take no target; narrow the config instead")
    if SUBMITTING.exists():
        checked(site.check_earlier_jobs)
    # Reading each job's params fixes its hash of the code, before any code is loaded.
    jobs = [job for job in workflow.dag.needrun_jobs() if job.params is not None]
    if not DESIGN.with_grid and any(job.rule.name == "generate" for job in jobs):
        checked(preflight.check_grid, CONFIG)
    submitted = [job for job in jobs if not job.is_local]
    on_slurm = submitted and workflow.executor_plugin.name == "slurm"
    room = check_site(submitted) if on_slurm else None
    if not patches.apply(workflow, room) and room and room < min(workflow.nodes, len(submitted)):
        sys.exit(f"Error: the site's cap on submitted jobs leaves {room}: add --jobs {room}")
    RESULTS_ON_DISK.note_run()
    for prepare in BEFORE_JOBS:
        prepare()
    if on_slurm:
        SUBMITTING.touch()


def check_site(jobs):
    """Returns how many jobs may be submitted at once, if the site has a cap."""
    checked(site.check_config_arguments, workflow.config_settings.config_args or [])
    for name, job in {job.rule.name: job for job in jobs}.items():
        asked = {key: value for key, value in job.resources.items() if isinstance(value, int)}
        cpus = asked.get("cpus_per_task", job.threads)
        request = site.Request(asked.get("runtime", 0), cpus, asked.get("mem_mb", 0))
        checked(site.check_request, name, request, job.resources.get("slurm_partition"))
    if not (found := site.room_for_jobs()):
        return None
    cap, room = found
    if room < 1:
        sys.exit(f"Error: the site caps submitted jobs at {cap}, and you have that many: wait")
    if room < min(workflow.nodes, len(jobs)):
        logger.warning(f"The site caps submitted jobs at {cap}, so this runs as --jobs {room}.")
    return room


def end_run():
    SUBMITTING.unlink(missing_ok=True)


def announce_reports():
    """Name this run's reports, the study's last. The progress bar also prints their findings."""
    outputs = (path for job in workflow.dag.jobs for path in job.output)
    reports = [Path(path) for path in outputs if Path(path).name == "report.html"]
    for path in sorted(reports, key=lambda path: (-len(path.parts), path)):
        beside = path.with_name("finding.txt")
        finding = beside.read_text(encoding="utf-8") if beside.exists() else ""
        logger.info(f"The report is {path.resolve()}", extra={"finding": finding})
