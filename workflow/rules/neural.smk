# The second paper's own experiments: image sets, and one job for each network.

NEURAL = CONFIG.neural
NETWORKS = f"{RESULTS}/neural"
IMAGES = f"{NETWORKS}/images"
NOISE_LEVELS = [0, *sorted(NEURAL.noise)]
GRADED_POSTERIORS = [*NEURAL.low_rank, "dropout", "ensemble"]


wildcard_constraints:
    posterior=one_of(GRADED_POSTERIORS),
    kl=one_of(NEURAL.low_rank),
    graded="retina|grades",
    regime="end_to_end|frozen",
    share=one_of(map(str, NOISE_LEVELS)),
    network_seed=r"0|[1-9]\d*",


def network_recipe(experiment, posterior):
    """All the settings that a network depends on. More seeds leave the earlier ones as they are."""
    network = getattr(NEURAL, experiment)
    if posterior in NEURAL.low_rank:
        settings = network.model_dump(exclude={"seeds"})
        return {"kl_weight": NEURAL.low_rank[posterior], "network": settings}
    return {"posterior": posterior, "dense": NEURAL.dense.model_dump(), "batch": network.batch}


rule fashion_images:
    output:
        train=f"{IMAGES}/fashion/train.npz",
        test=f"{IMAGES}/fashion/test.npz",
        labels=f"{IMAGES}/fashion/labels.npy",
    log:
        log_file("neural/images/fashion"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        name="fashion",
        sizes={"train": NEURAL.train_images, "test": NEURAL.test_images},
        folder=NEURAL.data,
        sources=NEURAL.sources.model_dump(),
        code=code_of("images"),
    script:
        "../scripts/images.py"


use rule fashion_images as kmnist_images with:
    output:
        test=f"{IMAGES}/kmnist/test.npz",
    log:
        log_file("neural/images/kmnist"),
    params:
        name="kmnist",
        sizes={"test": NEURAL.test_images},


use rule fashion_images as graded_images with:
    output:
        train=f"{IMAGES}/{{graded}}/train.npz",
        test=f"{IMAGES}/{{graded}}/test.npz",
        labels=f"{IMAGES}/{{graded}}/labels.npy",
    log:
        log_file("neural/images/{graded}"),
    params:
        name="{graded}",
        sizes={},


rule backbone_features:
    input:
        images=f"{IMAGES}/fashion/{{part}}.npz",
    output:
        f"{IMAGES}/features/{{part}}.npz",
    log:
        log_file("neural/images/features_{part}"),
    conda:
        ENVIRONMENT
    params:
        folder=NEURAL.data,
        code=code_of("backbone_features"),
    script:
        "../scripts/backbone_features.py"


rule shift_network:
    input:
        train=f"{IMAGES}/fashion/train.npz",
        tests=[f"{IMAGES}/fashion/test.npz", f"{IMAGES}/kmnist/test.npz"],
    output:
        f"{NETWORKS}/shift/{{kl}}/{{network_seed}}/fashion.npy",
        f"{NETWORKS}/shift/{{kl}}/{{network_seed}}/kmnist.npy",
    log:
        log_file("neural/shift/{kl}/{network_seed}"),
    conda:
        ENVIRONMENT
    params:
        recipe=lambda wildcards: network_recipe("shift", wildcards.kl),
        code=code_of("network"),
    script:
        "../scripts/network.py"


use rule shift_network as graded_network with:
    input:
        train=f"{IMAGES}/{{graded}}/train.npz",
        tests=[f"{IMAGES}/{{graded}}/test.npz"],
    output:
        f"{NETWORKS}/{{graded}}/{{posterior}}/{{network_seed}}/members.npy",
    log:
        log_file("neural/{graded}/{posterior}/{network_seed}"),
    params:
        recipe=lambda wildcards: network_recipe(wildcards.graded, wildcards.posterior),


def noise_images(wildcards):
    folder = f"{IMAGES}/{'features' if wildcards.regime == 'frozen' else 'fashion'}"
    return {"train": f"{folder}/train.npz", "tests": [f"{folder}/test.npz"]}


use rule shift_network as noise_network with:
    input:
        unpack(noise_images),
    output:
        f"{NETWORKS}/{{regime}}/{{kl}}/{{share}}/{{network_seed}}/members.npy",
    log:
        log_file("neural/{regime}/{kl}/{share}/{network_seed}"),
    params:
        recipe=lambda wildcards: network_recipe(wildcards.regime, wildcards.kl),
