# What the networks of a user's cohort share with the second paper's experiments.

from importlib.util import find_spec

from deferlab.provenance import NEURAL_LIBRARIES

NEURAL = CONFIG.neural
NEURAL_ENVIRONMENT = str(ROOT / "envs/environment-neural.yaml")
EXTRA_MODULES = ("jax", "optax", "pooch", "safetensors", "huggingface_hub")
IMAGE_FOLDER = Path(NEURAL.data).expanduser()


def neural_versions(wildcards):
    """Snakemake asks only when a neural job is wanted, so no other target needs the extra."""
    if absent := [module for module in EXTRA_MODULES if not find_spec(module)]:
        sys.exit(
            f"Error: images and networks need {absent[0]}: run `make install-neural` in a clone, "
            "or install deferlab again with its extra, as in `pip install '.[neural]'`"
        )
    return versions(*NEURAL_LIBRARIES)


def network_recipe(experiment, posterior):
    """All the settings that a network depends on. More seeds leave the earlier ones as they are."""
    network = getattr(NEURAL, experiment)
    if posterior in NEURAL.low_rank:
        settings = network.model_dump(exclude={"seeds"})
        return {"kl_weight": NEURAL.low_rank[posterior], "network": settings}
    return {"posterior": posterior, "dense": NEURAL.dense.model_dump(), "batch": network.batch}


def cohort_recipe(wildcards):
    head = DESIGN.entries[wildcards.dataset].network
    epochs = {"epochs": head.epochs} if head.epochs else {}
    if head.posterior == "low_rank":
        settings = NEURAL.retina.model_dump(exclude={"seeds"}) | epochs
        return {"kl_weight": head.kl_weight, "network": settings}
    recipe = network_recipe("retina", head.posterior)
    return recipe | {"dense": recipe["dense"] | epochs}


@cache
def pictures_of(name):
    """Each row's file, and its digest."""
    from deferlab.data.cohorts import build_cohort

    return checked(build_cohort, DESIGN.entry(name)).features


def check_pictures():
    """Name a bad image before any job starts, and fetch the backbone: a node may have no network."""
    for job in workflow.dag.needrun_jobs():
        if job.name == "image_features":
            from deferlab.data.pictures import read_picture
            from deferlab.neural.image_files import read_backbone

            for path in pictures_of(job.wildcards.dataset)["path"]:
                checked(read_picture, path, 1)
            checked(read_backbone, IMAGE_FOLDER)


def refuse_fit(wildcards):
    """`fit` is for every cohort, and a model's own path for one."""
    for name, entry in DESIGN.entries.items():
        if (entry.images or entry.network) and wildcards.get("dataset", name) == name:
            sys.exit(
                f"Error: {entry.name} has `images` or `network`, for which there is no fitted model "
                "to deploy. Ask for the target `all`, or for another cohort's model by its path"
            )
    return []


BEFORE_JOBS.append(check_pictures)
