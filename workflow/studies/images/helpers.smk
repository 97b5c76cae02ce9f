# The helpers of the neural rules, whose files define the names that these use.

from itertools import product

from deferlab.errors import UnavailableError
from deferlab.provenance import read_manifest
from deferlab.studies.images.catalogue import CHAPTERS, GRADED, NEEDS, NOISY, VERDICTS
from deferlab.studies.images.results import (
    TABLES,
    departures,
    experiments_in,
    protocol,
    stored_tables,
)
from deferlab.studies.images.wording import EXPERIMENTS, neural_origin


def sources_of(image_set):
    prefix = "fashion" if image_set == "grades" else image_set
    return [source for key, source in NEURAL.sources if key.startswith(prefix)]


def checksums(image_set):
    return [source.sha256 for source in sources_of(image_set)]


@cache
def why_unavailable(image_set):
    """Try to fetch an image set or the backbone, and give the reason if it cannot be
    had.
    """
    if (
        workflow.dryrun
        or Path(PREFIXED_RESULTS, f"neural/images/{image_set}/test.npz").exists()
    ):
        return None
    neural_versions(None)
    from deferlab.neural.image_files import find_backbone, find_file

    try:
        if image_set == "features":
            find_backbone(IMAGE_FOLDER)
        for source in sources_of(image_set):
            find_file(source, IMAGE_FOLDER)
    except UnavailableError as error:
        return str(error)
    return None


def why_left_out(experiment):
    """Give a sentence on an experiment that cannot run, or None."""
    if ARCHIVED:
        is_stored = experiment in stored_experiments()
        return (
            None if is_stored else f"The stored results lack {EXPERIMENTS[experiment]}."
        )
    if not getattr(NEURAL, experiment).seeds:
        return (
            f"{EXPERIMENTS[experiment]} is left out, "
            f"since neural.{experiment}.seeds is 0."
        )
    if reason := next(filter(None, map(why_unavailable, NEEDS[experiment])), None):
        return (
            f"{EXPERIMENTS[experiment]} is left out, since the run {reason}. "
            "The same command will then add it."
        )
    return None


@cache
def stored_experiments():
    return experiments_in(checked(stored_tables, STORED, protocol(NEURAL)))


def those_that_run(experiments):
    return [experiment for experiment in experiments if not why_left_out(experiment)]


def require_any(experiments):
    """Give those of the experiments that can run, and end the run if there are none."""
    if running := those_that_run(experiments):
        return running
    sys.exit(f"Error: {' '.join(map(why_left_out, experiments))}")


def fetch_image_files():
    """Download and check them before any job starts.

    A cluster's nodes may have no network.
    """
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
            keys = {
                "experiment": experiment,
                "posterior": posterior,
                **noise,
                "seed": seed,
            }
            steps = [NETWORKS, experiment, posterior, *([share] if noise else []), seed]
            members = ["/".join(map(str, [*steps, name])) for name in files]
            labels = experiment if experiment in ("retina", "grades") else "fashion"
            networks.append((keys, [*members, f"{IMAGES}/{labels}/labels.npy"]))
    return networks


def networks_to_measure(kind):
    if kind == "shift":
        return networks_of(
            require_any(["shift"]), ["fashion.npy", "kmnist.npy"], NEURAL.low_rank
        )
    if kind == "noise":
        return networks_of(
            require_any(NOISY), ["members.npy"], NEURAL.low_rank, NOISE_LEVELS
        )
    return networks_of(require_any(GRADED), ["members.npy"], GRADED_POSTERIORS)


def files_to_measure(kind):
    return sorted({file for _, files in networks_to_measure(kind) for file in files})


def when_wanted(function, *arguments):
    """An input or a param that is worked out only for a job, since it may download
    files.
    """
    return lambda wildcards: function(*arguments)


def is_stored(table):
    return not ARCHIVED or (STORED / f"{table}.parquet").exists()


def tables_of(*kinds):
    """The result tables of some kinds of experiment: the stored ones, or this run's."""
    names = [name for kind in kinds for name in TABLES[kind] if is_stored(name)]
    if not ARCHIVED:
        return [f"{MEASURES}/{name}.parquet" for name in names]
    stored_experiments()
    return [STORED / f"{name}.parquet" for name in names]


def drawable(chapter):
    return [
        entry
        for entry in chapter.entries
        if not entry.needs_table or is_stored(entry.needs_table)
    ]


def chapters_that_run():
    require_any(NEEDS)
    return {
        name: chapter
        for name, chapter in CHAPTERS.items()
        if those_that_run(chapter.experiments)
    }


def all_tables(wildcards):
    return tables_of(
        *dict.fromkeys(chapter.kind for chapter in chapters_that_run().values())
    )


def left_out_of_the_page(wildcards):
    sentences = list(filter(None, map(why_left_out, NEEDS)))
    undrawn = [
        entry.target
        for chapter in chapters_that_run().values()
        for entry in chapter.entries
        if entry not in drawable(chapter)
    ]
    if undrawn:
        sentences.append(f"{', '.join(dict.fromkeys(undrawn))}: {NEEDS_TRAINING}.")
    return sentences


def files_of_target(target):
    """A target's files, for each of its experiments that runs."""
    chapters = [
        c for c in CHAPTERS.values() if target in [entry.target for entry in c.entries]
    ]
    running = require_any(
        [name for chapter in chapters for name in chapter.experiments]
    )
    entries = [
        entry
        for chapter in chapters
        if set(chapter.experiments) & set(running)
        for entry in drawable(chapter)
        if entry.target == target
    ]
    if not entries:
        sys.exit(f"Error: {target}: {NEEDS_TRAINING}")
    return neural_files(entries)


def neural_files(entries):
    return [f"{NETWORKS}/{file}" for entry in entries for file in entry.files]


@cache
def departures_from_the_paper():
    settings = (
        read_manifest(STORED / "manifest.json")[0] if ARCHIVED else protocol(NEURAL)
    )
    return departures(settings, protocol(resolve({"preset": "paper"}, ROOT).neural))


def neural_footer(wildcards):
    return neural_origin(ARCHIVED, departures_from_the_paper())


def has_stored_results():
    """Whether the second paper can be drawn without training, as the first is."""
    try:
        return ARCHIVED and bool(stored_tables(STORED, protocol(NEURAL)))
    except InputError:
        return False


BEFORE_JOBS.append(fetch_image_files)
