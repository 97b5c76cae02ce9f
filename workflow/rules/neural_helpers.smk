# What the networks of a user's cohort share with the second paper's experiments.

from importlib.util import find_spec

from deferlab.provenance import NEURAL_LIBRARIES

NEURAL = CONFIG.neural
NEURAL_ENVIRONMENT = str(ROOT / "envs/environment-neural.yaml")
EXTRA_MODULES = ("jax", "optax", "pooch", "safetensors", "huggingface_hub")
IMAGE_FOLDER = Path(NEURAL.data).expanduser()
NETWORK_COHORTS = [name for name, entry in DESIGN.entries.items() if entry.network]
SHIFTED_COHORTS = [name for name in NETWORK_COHORTS if DESIGN.entries[name].external]
NETWORK_CASES = f"{RESULTS}/networks/{{dataset}}/cases.csv"
NOISY_NETWORK = f"{RESULTS}/networks/{{dataset}}/noise/{{noise}}/members.npy"
EXTERNAL_FEATURES = f"{RESULTS}/networks/{{dataset}}/external_features.parquet"


def neural_versions(wildcards):
    """Snakemake asks only when a neural job is wanted, so no other target needs the
    extra.
    """
    if absent := [module for module in EXTRA_MODULES if not find_spec(module)]:
        sys.exit(
            f"Error: images and networks need {absent[0]}: run `make install-neural` "
            "in a clone, or install deferlab again with its extra, as in "
            "`pip install '.[neural]'`"
        )
    return versions(*NEURAL_LIBRARIES)


def network_recipe(experiment, posterior):
    """All the settings that a network depends on.

    More seeds leave the earlier ones as they are.
    """
    network = getattr(NEURAL, experiment)
    if posterior in NEURAL.low_rank:
        settings = network.model_dump(exclude={"seeds"})
        return {"kl_weight": NEURAL.low_rank[posterior], "network": settings}
    return {
        "posterior": posterior,
        "dense": NEURAL.dense.model_dump(),
        "batch": network.batch,
    }


def cohort_recipe(wildcards):
    """The settings of a cohort's network: its own, and else those of the retina's."""
    head = DESIGN.entries[wildcards.dataset].network
    own = head.model_dump(include={"hidden", "rank", "epochs"}, exclude_none=True)
    weighting = head.model_dump(include={"class_weight"}, exclude_none=True)
    if head.posterior == "low_rank":
        settings = NEURAL.retina.model_dump(exclude={"seeds"}) | own
        return {"kl_weight": head.kl_weight, "network": settings} | weighting
    recipe = network_recipe("retina", head.posterior)
    return recipe | {"dense": recipe["dense"] | own} | weighting


def noise_shares(wildcards):
    """The shares of labels that a cohort's networks have redrawn, with 0 for none."""
    return [0.0, *sorted(DESIGN.entries[wildcards.dataset].network.noise or [])]


def networks_under_noise(wildcards):
    noisy = expand(
        NOISY_NETWORK, dataset=wildcards.dataset, noise=noise_shares(wildcards)[1:]
    )
    return [*expand(NETWORK, dataset=wildcards.dataset), *noisy]


def network_experiments(wildcards):
    """The results of the experiments that a cohort's entry asks for, besides
    deferral.
    """
    entry = DESIGN.entries[wildcards.dataset]
    files = {}
    if wildcards.dataset in SHIFTED_COHORTS:
        files["shift"] = rules.cohort_shift.output.table
        files["shift_cases"] = rules.cohort_shift.output.cases
        files["external"] = EXTERNAL_FEATURES
    if entry.network and entry.network.noise:
        files["noise"] = rules.cohort_noise.output[0]
    return {
        key: expand(path, dataset=wildcards.dataset)[0] for key, path in files.items()
    }


@cache
def pictures_of(name):
    """Each row's file, and its digest."""
    from deferlab.data.cohorts import build_cohort

    return checked(build_cohort, DESIGN.entry(name)).features


@cache
def external_pictures_of(name):
    """Each external row's file, and its digest."""
    from deferlab.data.cohorts import build_cohort
    from deferlab.data.shifted_rows import read_shifted

    entry = DESIGN.entries[name]
    return checked(read_shifted, entry, checked(build_cohort, entry)).features


def digest_of_external_pictures(wildcards):
    if not DESIGN.entries[wildcards.dataset].images:
        return None
    return short_digest(row_hashes(external_pictures_of(wildcards.dataset)))


def check_pictures():
    """Name a bad image before any job starts, and fetch the backbone: a node may have
    no network.
    """
    readers = {"image_features": pictures_of, "external_features": external_pictures_of}
    for job in workflow.dag.needrun_jobs():
        if job.name in readers and (
            images := DESIGN.entry(job.wildcards.dataset).images
        ):
            from deferlab.data.pictures import read_picture
            from deferlab.neural.image_files import read_backbone

            for path in readers[job.name](job.wildcards.dataset)["path"]:
                checked(read_picture, path, 1)
            checked(read_backbone, IMAGE_FOLDER, images.backbone)


def refuse_fit(wildcards):
    """`fit` is for every cohort, and a model's own path for one."""
    for name, entry in DESIGN.entries.items():
        if (entry.images or entry.network) and wildcards.get("dataset", name) == name:
            sys.exit(
                f"Error: {entry.name} has `images` or `network`, for which there is "
                "no fitted model to deploy. Ask for the target `all`, or for another "
                "cohort's model by its path"
            )
    return []


BEFORE_JOBS.append(check_pictures)
