# The resolved config, and the names and helpers that every stage shares.

import os
import re
import sys
from dataclasses import asdict
from functools import cache

from deferlab.config import resolve
from deferlab.digests import PACKAGE, code_digest, file_digest
from deferlab.ensemble.recipe import Recipe, describe_training, reseeded
from deferlab.errors import InputError
from deferlab.files.config_files import as_written, check_config_file
from deferlab.launch.targets import Target
from deferlab.provenance import NUMERICAL, versions
from deferlab.rows import row_hashes, short_digest
from deferlab.launch import footers
from deferlab.launch.copied_results import (
    Results,
    content_of,
    earlier_folders,
    is_at_hand,
)
from deferlab.launch.subset import Subset
from deferlab.launch.design import Design

# This file's own folder, since `basedir` is that of whoever imports the workflow as a
# module.
ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
ENVIRONMENT = str(ROOT / "envs/environment.yaml")


def checked(step, *arguments, **options):
    """Bad input ends the run in one line, before any job starts."""
    try:
        return step(*arguments, **options)
    except InputError as error:
        sys.exit(f"Error: {error}")


def untracked(value):
    """A param whose change reruns nothing.

    Snakemake keeps no record of one that reads `output`.
    """
    return lambda wildcards, output: value


for path in workflow.overwrite_configfiles if IS_MAIN else []:
    checked(check_config_file, path)

# A profile asks for one job per data set by setting the threads of train_dataset. Its
# own `config` would not do, since any --config on the command line replaces it.
BATCHED = "train_dataset" in workflow.resource_settings.overwrite_threads
USER_CONFIG = as_written(
    dict(config),
    reversed(workflow.overwrite_configfiles),
    workflow.config_settings.config_args or [],
)
CONFIG = checked(
    resolve, USER_CONFIG, ROOT, **({"fan_out": "dataset"} if BATCHED else {})
)
ARCHIVED = CONFIG.predictions == "archive"
ARCHIVE = Path(
    CONFIG.archive or ROOT / "resources/archive" / CONFIG.preset
).expanduser()
if ARCHIVED:
    from deferlab.ensemble.archive import Archive

    CONFIG = checked(Archive, ARCHIVE).complete(CONFIG)
DESIGN = Design(CONFIG, USER_CONFIG)
SUBSET = checked(Subset.of, DESIGN)
FAN_OUT = SUBSET.fan_out(DESIGN)
# Starting a job costs more than most conditions do. On a cluster, or with a job for
# each member, a new prior should not run the old conditions' jobs again.
BATCHES_THE_GRID = ARCHIVED or CONFIG.fan_out == "row"
FOOTER = footers.footer(CONFIG)
LOOK = CONFIG.exhibits.model_dump() | {"titles": DESIGN.shown_titles}
# Written into each figure and table. A key that does not affect one must not redraw it.
SETTINGS = untracked(footers.settings_digest(CONFIG))

RESULTS = CONFIG.results_folder
# Snakemake puts a module's `prefix` before the paths of rules, and not before any
# others.
PREFIXED_RESULTS = workflow.modifier.path_modifier.replace_prefix(RESULTS)
EARLIER_RESULTS = untracked(earlier_folders(PREFIXED_RESULTS))
ROSTER = f"{RESULTS}/roster.txt"
DATA = f"{RESULTS}/data/{{dataset}}.parquet"
POOLED = f"{RESULTS}/pooled/{{dataset}}.parquet"
MODEL = f"{RESULTS}/models/{{dataset}}.model"
NETWORK = f"{RESULTS}/networks/{{dataset}}/members.npy"
EXTERNAL = f"{RESULTS}/external/{{dataset}}.parquet"
METRICS = f"{RESULTS}/metrics"
COHORT_PAGES = [
    f"{RESULTS}/per_class/{name}/report.html" for name in DESIGN.multiclass_cohorts
]
REPORTS = ([f"{RESULTS}/report.html"] if DESIGN.datasets else []) + COHORT_PAGES

TEMPLATE = file_digest(PACKAGE / "report/templates/page.html")
ADDED_METHODS = [method.model_dump(exclude={"label"}) for method in CONFIG.methods]
ADDED_LABELS = {method.name: method.label or method.name for method in CONFIG.methods}
ADDED_SCORES = [method.score for method in CONFIG.methods if ":" in method.score]
LARGEST = DESIGN.of_size(DESIGN.sizes[-1]) if DESIGN.with_grid else []
# A study adds its figures and tables, why it has none, and what to call before the
# first job.
TARGETS, LEFT_OUT, BEFORE_JOBS = [], [], []

WARNINGS = []
if workflow.is_main_process:
    from deferlab.launch import preflight

    NOTES, WARNINGS = checked(
        preflight.check,
        CONFIG,
        USER_CONFIG.get("spaces", {}),
        DESIGN.with_grid,
        waits_for_files=not IS_MAIN,
    )
    WARNINGS += footers.undone_preset(CONFIG, USER_CONFIG)
    for line in [
        *(NOTES if DESIGN.users_cohorts else []),
        *(f"Warning: {w}" for w in WARNINGS),
    ]:
        logger.warning(line)
    RESULTS_ON_DISK = checked(Results, DESIGN, PREFIXED_RESULTS)
    checked(RESULTS_ON_DISK.check)
    for line in checked(RESULTS_ON_DISK.warnings):
        logger.warning(f"Warning: {line}")
    if ARCHIVED:
        wanted = {name: DESIGN.definition(name) for name in DESIGN.datasets}
        checked(checked(Archive, ARCHIVE).check, CONFIG.training(), wanted)

SPLITS = [f"{split:02}" for split in range(CONFIG.splits)]
RECIPES = {model: Recipe.of(CONFIG.training(), model) for model in CONFIG.models}
TRAINING = describe_training(RECIPES.values())


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


# Used only under `--sdm apptainer`, and only by the rules that follow it.
container: CONFIG.container


wildcard_constraints:
    dataset=one_of([*DESIGN.entries, *DESIGN.retrained, *DESIGN.conditions]),
    model=one_of(RECIPES),
    split=one_of(SPLITS),
    n=one_of(map(str, DESIGN.sizes)),
    row=one_of(row[0].partition("_d")[0] for row in DESIGN.rows),
    replicate="(?:{})?".format(one_of(f"_r{k}" for k in range(1, CONFIG.replicates))),


def code_of(script, *references):
    """Hash a script, all that it imports, and the code that it loads by reference.

    A study's own script is named as `study/script`.
    """
    # Only when a job needs it, and then once.
    return lambda wildcards: hash_of_code(script, *filter(None, references))


@cache
def hash_of_code(script, *references):
    study, _, name = script.rpartition("/")
    folder = ROOT / "workflow/studies" / study if study else ROOT / "workflow"
    return code_digest(*references, script=folder / f"scripts/{name}.py")


@cache
def code_of_learner(model):
    return RECIPES[model].code_digest()


def recipes_of(dataset):
    if dataset not in DESIGN.retrained:
        return RECIPES
    return {model: Recipe.of(DESIGN.training(dataset), model) for model in RECIPES}


def log_file(name):
    return f"{RESULTS}/logs/{name}.log"


def benchmark_file(name):
    return f"{RESULTS}/benchmarks/{name}.tsv"


def of_a_row(paths):
    """Each path for every d, with wildcards for the rest of a condition's name."""
    separations = [name.partition("_d")[2] for name in DESIGN.rows[0]]
    names = [f"{{row}}_d{d}{{replicate}}" for d in separations]
    return [path.replace("{dataset}", name) for name in names for path in paths]


def of_a_size(path):
    """The path for every prior and d, with wildcards for the size and the replicate."""
    cells = [name.partition("_")[2] for name in DESIGN.of_size(DESIGN.sizes[0])]
    return [path.replace("{dataset}", f"n{{n}}_{cell}{{replicate}}") for cell in cells]


def names_of_a_size(wildcards):
    return [name + wildcards.replicate for name in DESIGN.of_size(int(wildcards.n))]


def member_files(models=RECIPES, splits=SPLITS):
    return [
        f"{RESULTS}/members/{{dataset}}/{m}/{s}.parquet" for m in models for s in splits
    ]


def recipes(wildcards):
    """The recipes that a training job runs, each with a hash of its code."""
    models = [wildcards.model] if "model" in wildcards.keys() else RECIPES
    own = recipes_of(wildcards.get("dataset"))
    return [(asdict(own[model]), code_of_learner(model)) for model in models]


def per_class_members(wildcards):
    if ARCHIVED:
        sys.exit(
            f"Error: an archive holds no per-class study, so {wildcards.dataset} "
            "needs predictions=train"
        )
    return trained(wildcards.dataset)


def trained(name, models=RECIPES, splits=range(CONFIG.splits)):
    has_network = name in DESIGN.entries and DESIGN.entries[name].network
    members = member_files(models, [SPLITS[split] for split in splits])
    return expand([NETWORK] if has_network else members, dataset=name)


def page_footer(wildcards):
    head = DESIGN.entries[wildcards.dataset].network
    if not head:
        return FOOTER
    footer = f"A {head.posterior} network, held out over five folds."
    if head.class_weight:
        footer += (
            " Its classes were weighted to count alike, "
            "so its probabilities need no scaling by prevalence."
        )
    return footer


def definition(wildcards):
    return DESIGN.definition(wildcards.dataset)


def cohort_content(wildcards):
    """A hash of a cohort's files, with any second file of external rows."""
    return content_of(DESIGN.entries[wildcards.dataset])


def cohort_files(wildcards):
    """In a module, the outer workflow may make a cohort's files.

    Elsewhere a hash stands in.
    """
    entry = DESIGN.entry(wildcards.dataset)
    files = [] if IS_MAIN else [*entry.files, *entry.external_files]
    return [local(os.path.expanduser(file)) for file in files]


def note_a_modules_run(wildcards):
    """Snakemake runs no module's start-up handler, so its first data set records the
    settings.
    """
    is_running = workflow.executor_plugin is not None and not workflow.dryrun
    if not IS_MAIN and workflow.is_main_process and is_running:
        note_run_once()
    return []


@cache
def note_run_once():
    RESULTS_ON_DISK.note_run()


def refuse_unfit_cohort(wildcards):
    """Only a run that needs the cohort's model refuses a suspect feature.

    A study warns of it.
    """
    if workflow.is_main_process and is_at_hand(DESIGN.entries[wildcards.dataset]):
        check_fit_once(wildcards.dataset)
    return []


@cache
def check_fit_once(name):
    checked(preflight.check_fit, DESIGN.entries[name])


def metrics(name, datasets):
    return [f"{METRICS}/{dataset}/{name}" for dataset in datasets]


def exhibit_files(chosen):
    return [f"{RESULTS}/{file}" for exhibit in chosen for file in exhibit.files]


def pooling(wildcards):
    is_users = wildcards.get("dataset") in DESIGN.users_cohorts
    training = describe_training(recipes_of(wildcards.get("dataset")).values())
    return {
        "decimals": CONFIG.round_probabilities,
        "tell_untested": is_users,
        "training": training,
    }


def as_conditions(names):
    return [list(DESIGN.conditions[name]) for name in names]


def assessments(cohorts):
    """Each cohort's external rows, if it has any, and then its pooled predictions."""
    return [
        f"{RESULTS}/decisions/{name}/{sample}/sections.json"
        for name in cohorts
        for sample in (["external", "pooled"] if can_validate(name) else ["pooled"])
    ]


@cache
def can_validate(name):
    """External rows whose follow-up fails a check can test nothing."""
    entry = DESIGN.entries[name]
    if not (entry.external and entry.time and is_at_hand(entry)):
        return bool(entry.external)
    from deferlab.data.cohort_data import CohortData

    return bool(checked(CohortData.read, entry).external)
