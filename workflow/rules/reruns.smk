# Forcing members to be trained again, and counting what a run trained.
#
# This reads the options, and not a job's reason for running: on a cluster every job is
# given --force, and so is one that an interruption left incomplete.

from deferlab.ensemble import checkpoints
from deferlab.ensemble.checkpoints import Member
from deferlab.launch import reruns

TRAINING_RULES = {f"train_{batch}" for batch in ("member", "model", "dataset", "row")}


def forced_names():
    """The rules and the files that -f or -R names."""
    options = workflow.dag_settings
    return {*options.forcerun, *(options.targets if options.forcetargets else [])}


def only_for_the_target_train(wildcards):
    """Other targets need whole batches.

    Snakemake passes over a rule whose input nothing makes.
    """
    if workflow.is_main_process and set(workflow.dag_settings.targets) != {"train"}:
        return f"{RESULTS}/only for the target train"
    return []


def resume_forced_members(wildcards):
    """Have a training job run, if its members were discarded or the target `train` is
    forced.
    """
    if IS_MAIN and workflow.is_main_process:
        schedule_forced_members()
    return []


@cache
def schedule_forced_members():
    # Their outputs may still stand, so Snakemake would otherwise take them for current.
    files = [str(member.output(RESULTS)) for member in checkpoints.discarded(RESULTS)]
    if "train" in forced_names():
        files += rules.train.input
    workflow.dag.forcefiles.update(files)


def members_of(job):
    return (
        list(map(Member.at, job.output.members))
        if job.rule.name in TRAINING_RULES
        else []
    )


def wanted_members(job):
    """A batch may hold more members than the targets need."""
    wanted = set().union(*workflow.dag.depending[job].values())
    wanted |= set(map(str, workflow.dag.targetfiles))
    return [
        member
        for member in members_of(job)
        if {str(member.output(RESULTS)), POOLED.format(dataset=member.dataset)} & wanted
    ]


def forced_members():
    """The members that -f, -R or -F names, as far as `only` allows."""
    names = forced_names()
    named_files = {Path(name).resolve() for name in names}
    forced = []
    for job in workflow.dag.needrun_jobs():
        if workflow.dag_settings.forceall or names & {"train", job.rule.name}:
            forced += wanted_members(job)
        elif named_files:
            forced += [
                m for m in members_of(job) if m.output(RESULTS).resolve() in named_files
            ]
    return [member for member in forced if member in SUBSET]


def tally_of_members(since):
    if ARCHIVED:
        return "Trained 0 members: the predictions are from the archive."
    members = [member for job in workflow.dag.jobs for member in members_of(job)]
    return reruns.tally(members, Path(RESULTS), since=since)
