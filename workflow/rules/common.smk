# The resolved config, and the names and helpers that every stage shares.

import re
import sys
from dataclasses import asdict

from deferlab.config import resolve
from deferlab.data import entries
from deferlab.data.grid import conditions
from deferlab.digests import source_digest
from deferlab.ensemble.recipe import Recipe
from deferlab.errors import InputError

ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "envs/environment.yaml")


def checked(step, *arguments, **options):
    """Bad input ends the run in one line, before any job starts."""
    try:
        return step(*arguments, **options)
    except InputError as error:
        sys.exit(f"Error: {error}")


# A profile asks for one job per data set by setting the threads of train_dataset. Its own `config`
# would not do, since any --config on the command line replaces it.
BATCHED = "train_dataset" in workflow.resource_settings.overwrite_threads
GIVEN = dict(config)
config = checked(resolve, GIVEN, ROOT, **({"fan_out": "dataset"} if BATCHED else {}))

ARCHIVED = config["predictions"] == "archive"
ARCHIVE = Path(config["archive"] or ROOT / "resources/archive" / config["preset"])
RESULTS = f"results/{config['preset']}" + ("-archive" if ARCHIVED else "")

CONDITIONS = {condition.name: condition for condition in conditions(config["grid"])}
ENTRIES = {entries.file_stem(e): e for e in [config["per_class"]["cohort"], *config["cohorts"]]}
COHORTS = [entries.file_stem(e) for e in config["cohorts"] if not entries.is_per_class(e)]
GRADED = [entries.file_stem(e) for e in config["cohorts"] if entries.is_per_class(e)]
# Whoever lists cohorts of their own gets the grid only by asking for it.
WITH_GRID = "grid" in GIVEN or not GIVEN.get("cohorts")
DATASETS = [*(CONDITIONS if WITH_GRID else []), *COHORTS]
DEFINITIONS = ENTRIES | {name: condition._asdict() for name, condition in CONDITIONS.items()}

SPLITS = [f"{split:02}" for split in range(config["splits"])]
RECIPES = {model: Recipe.from_config(config, model) for model in config["models"]}

DATA = f"{RESULTS}/data/{{dataset}}.parquet"
POOLED = f"{RESULTS}/pooled/{{dataset}}.parquet"
METRICS = f"{RESULTS}/metrics"
COHORT_PAGES = expand(f"{RESULTS}/per_class/{{dataset}}/report.html", dataset=GRADED)
REPORTS = ([f"{RESULTS}/report.html"] if DATASETS else []) + COHORT_PAGES

if workflow.is_main_process:
    from deferlab import preflight

    for warning in checked(preflight.check, config, changed_spaces=GIVEN.get("spaces", {})):
        logger.warning(warning)
    if ARCHIVED:
        from deferlab.ensemble.archive import Archive

        wanted = {name: DEFINITIONS[name] for name in DATASETS}
        checked(checked(Archive, ARCHIVE).check, config, wanted)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


# Used only under `--sdm apptainer`, and only by the rules that follow it.
container: config["container"]


wildcard_constraints:
    dataset=one_of(DEFINITIONS),
    model=one_of(RECIPES),
    split=one_of(SPLITS),


def log_file(name):
    return f"{RESULTS}/logs/{name}.log"


def member_files(models=RECIPES, splits=SPLITS):
    return [f"{RESULTS}/members/{{dataset}}/{m}/{s}.parquet" for m in models for s in splits]


def per_class_members(wildcards):
    if ARCHIVED:
        sys.exit(
            f"Error: an archive holds no per-class study, so {wildcards.dataset} "
            "needs predictions=train"
        )
    return expand(member_files(), dataset=wildcards.dataset)


def recipes(wildcards):
    """Those that a job runs, each with a hash of its code."""
    models = [wildcards.model] if "model" in wildcards.keys() else RECIPES
    return [(asdict(RECIPES[model]), RECIPES[model].source_digest()) for model in models]


def definition(wildcards):
    return DEFINITIONS[wildcards.dataset]


def settings(*keys):
    return {key: config[key] for key in keys}


def metrics(name, datasets):
    return [f"{METRICS}/{dataset}/{name}" for dataset in datasets]


def asymmetry_panels(n):
    """The conditions nearest the paper's: d of 1, and priors of 0.15, 0.30 and 0.50."""
    grid = [condition for condition in CONDITIONS.values() if condition.n == n]
    nearest = (min(grid, key=lambda c: (abs(c.d - 1), abs(c.prior - p))) for p in (0.15, 0.3, 0.5))
    return [condition.name for condition in sorted(set(nearest))]


def announce_reports():
    """Name the reports that this run asked for."""
    for path in (path for job in workflow.dag.jobs for path in job.output):
        if Path(path).name == "report.html":
            print(f"The report is {Path(path).resolve()}", file=sys.stderr)
