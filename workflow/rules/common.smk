"""The resolved config, and the names and helpers that every stage shares."""

from dataclasses import asdict

from deferlab.config import resolve
from deferlab.data.grid import NAME_PATTERN, conditions
from deferlab.digests import source_digest
from deferlab.ensemble.recipe import Recipe

ROOT = Path(workflow.basedir)
config = resolve(config, ROOT)
RESULTS = f"results/{config['preset']}"
ENVIRONMENT = str(ROOT / "envs/environment.yaml")
CONDITIONS = {condition.name: condition for condition in conditions(config["grid"])}
SPLITS = [f"{split:02}" for split in range(config["splits"])]
RECIPES = {model: Recipe.from_config(config, model) for model in config["models"]}


def member_files(dataset="{dataset}", models=RECIPES, splits=SPLITS):
    return [f"{RESULTS}/members/{dataset}/{m}/{s}.parquet" for m in models for s in splits]


def training(wildcards):
    """The recipes that a job runs, each with a hash of its code."""
    models = [wildcards.model] if "model" in wildcards.keys() else RECIPES
    return [(asdict(RECIPES[model]), RECIPES[model].source_digest()) for model in models]
