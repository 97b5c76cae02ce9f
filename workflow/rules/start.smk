# What happens as a run starts and ends.

from deferlab.launch import site

# It outlasts a run on a cluster only if Snakemake is killed.
SUBMITTING = Path(RESULTS, ".submitting")
STARTED = {}


def start_run():
    if "list_training" in workflow.dag_settings.targets:
        check_array_options()
    if SUBMITTING.exists():
        checked(site.check_earlier_jobs)
    # Reading each job's params fixes its hash of the code, before any code is loaded.
    jobs = [job for job in workflow.dag.needrun_jobs() if job.params is not None]
    if not DESIGN.with_grid and any(
        job.rule.name.startswith("generate") for job in jobs
    ):
        checked(preflight.check_grid, CONFIG)
    submitted = [job for job in jobs if not job.is_local]
    on_slurm = submitted and workflow.executor_plugin.name == "slurm"
    if on_slurm:
        check_site(submitted)
        site.show_hidden_partitions()
    RESULTS_ON_DISK.note_run()
    for prepare in BEFORE_JOBS:
        prepare()
    if not workflow.touch and (members := forced_members()):
        tell_user(reruns.force(members, Path(RESULTS)))
    STARTED["at"] = checkpoints.now_in(Path(RESULTS))
    if on_slurm:
        SUBMITTING.touch()


def check_array_options():
    """Each of the array's tasks gets the same options, and so does the report's job."""
    if len(workflow.dag_settings.targets) > 1:
        sys.exit(
            "Error: array.sh and list_training take no target; "
            "narrow the config instead"
        )
    if (
        workflow.dag_settings.forceall
        or forced_names()
        or CONFIG.only
        or CONFIG.fan_out == "row"
    ):
        sys.exit(
            "Error: array.sh runs the whole study, so it takes no -f, -R, -F, "
            "`only` or fan_out=row. For those, use Snakemake with "
            "--profile profiles/slurm"
        )


def check_site(jobs):
    checked(site.check_config_arguments, workflow.config_settings.config_args or [])
    for name, job in {job.rule.name: job for job in jobs}.items():
        asked = {
            key: value for key, value in job.resources.items() if isinstance(value, int)
        }
        cpus = asked.get("cpus_per_task", job.threads)
        request = site.Resources(asked.get("runtime", 0), cpus, asked.get("mem_mb", 0))
        partition = job.resources.get("slurm_partition")
        place = site.Site(partition=None if partition is None else str(partition))
        checked(place.check_request, name, request)
    cap = site.Site.of_this_run().cap
    if cap is not None and workflow.nodes <= max(1, cap) and workflow.nodes < len(jobs):
        tell_user(
            f"The site caps submitted jobs at {cap}, "
            f"and this runs as --jobs {workflow.nodes}."
        )


def tell_user(line):
    """The progress bar shows only those of Snakemake's lines that are marked so."""
    logger.info(line, extra={"is_for_the_user": True})


def end_run():
    SUBMITTING.unlink(missing_ok=True)
    if STARTED:
        tell_user(tally_of_members(since=STARTED["at"]))
        if any(job.rule.name == "verify" for job in workflow.dag.jobs):
            tell_user("That count leaves out the members that verify trains again.")


def announce_reports():
    """Name this run's reports, the study's last.

    The progress bar also prints their findings.
    """
    outputs = [Path(path) for job in workflow.dag.jobs for path in job.output]
    reports = [path for path in outputs if path.name == "report.html"]
    for path in sorted(reports, key=lambda path: (-len(path.parts), path)):
        beside = path.with_name("finding.txt")
        finding = beside.read_text(encoding="utf-8") if beside.exists() else ""
        logger.info(f"The report is {path.resolve()}", extra={"finding": finding})
    for path in outputs:
        if path.name == "index.html":
            logger.info(
                f"Start with both papers at {path.resolve()}", extra={"finding": ""}
            )
