# The helpers of the neural rules, whose files define the names that these use.

from itertools import product


def checksums(name):
    """Of the files behind an image set."""
    prefix = "fashion" if name == "grades" else name
    return [source.sha256 for key, source in NEURAL.sources if key.startswith(prefix)]


def fetch_image_files():
    """Download and check them before any job starts. A cluster's nodes may have no network."""
    for job in workflow.dag.needrun_jobs():
        if image_set := job.params.get("image_set"):
            from deferlab.studies.images.image_sets import IMAGE_SETS

            checked(IMAGE_SETS[image_set], NEURAL.sources, IMAGE_FOLDER)
        elif job.name == "backbone_features":
            from deferlab.neural.image_files import read_backbone

            checked(read_backbone, IMAGE_FOLDER)


def noise_images(wildcards):
    folder = f"{IMAGES}/{'features' if wildcards.regime == 'frozen' else 'fashion'}"
    return {"train": f"{folder}/train.npz", "tests": [f"{folder}/test.npz"]}


def networks_of(experiments, files, posteriors, shares=(None,)):
    """Each network's keys, and the files from which it is measured."""
    networks = []
    for experiment, posterior, share in product(experiments, posteriors, shares):
        for seed in range(getattr(NEURAL, experiment).seeds):
            noise = {} if share is None else {"noise": float(share)}
            keys = {"experiment": experiment, "posterior": posterior, **noise, "seed": seed}
            steps = [NETWORKS, experiment, posterior, *([share] if noise else []), seed]
            members = ["/".join(map(str, [*steps, name])) for name in files]
            labels = experiment if experiment in ("retina", "grades") else "fashion"
            networks.append((keys, [*members, f"{IMAGES}/{labels}/labels.npy"]))
    return networks


def neural_results(wildcards):
    if ARCHIVED:
        tables = checked(stored_tables, STORED, protocol(NEURAL))
        return {"tables": tables, "manifest": STORED / "manifest.json"}
    return {"tables": MEASURED_TABLES, "manifest": f"{MEASURES}/manifest.json"}


BEFORE_JOBS.append(fetch_image_files)
