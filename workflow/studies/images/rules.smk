# The second paper's own experiments: image sets, and one job for each network.


include: "helpers.smk"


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


# A rule that is made with `use rule` does not inherit `localrule`.
localrules:
    fashion_images,
    kmnist_images,
    graded_images,


rule fashion_images:
    """Fetch and prepare Fashion-MNIST."""
    output:
        train=f"{IMAGES}/fashion/train.npz",
        test=f"{IMAGES}/fashion/test.npz",
        labels=f"{IMAGES}/fashion/labels.npy",
    log:
        log_file("neural/images/fashion"),
    conda:
        NEURAL_ENVIRONMENT
    resources:
        login=1,
    params:
        image_set="fashion",
        checksums=checksums("fashion"),
        sizes={"train": NEURAL.train_images, "test": NEURAL.test_images},
        folder=untracked(str(IMAGE_FOLDER)),
        sources=untracked(NEURAL.sources.model_dump()),
        versions=neural_versions,
        code=code_of("images/images"),
    script:
        "scripts/images.py"


use rule fashion_images as kmnist_images with:
    output:
        test=f"{IMAGES}/kmnist/test.npz",
    log:
        log_file("neural/images/kmnist"),
    params:
        image_set="kmnist",
        checksums=checksums("kmnist"),
        sizes={"test": NEURAL.test_images},


rules.kmnist_images.rule.docstring = "Fetch and prepare KMNIST."


use rule fashion_images as graded_images with:
    output:
        train=f"{IMAGES}/{{graded}}/train.npz",
        test=f"{IMAGES}/{{graded}}/test.npz",
        labels=f"{IMAGES}/{{graded}}/labels.npy",
    log:
        log_file("neural/images/{graded}"),
    params:
        image_set="{graded}",
        checksums=lambda wildcards: checksums(wildcards.graded),
        sizes={},


rule backbone_features:
    input:
        images=f"{IMAGES}/fashion/{{part}}.npz",
    output:
        f"{IMAGES}/features/{{part}}.npz",
    log:
        log_file("neural/images/features_{part}"),
    benchmark:
        benchmark_file("backbone_features/{part}")
    conda:
        NEURAL_ENVIRONMENT
    params:
        folder=untracked(str(IMAGE_FOLDER)),
        versions=neural_versions,
        code=code_of("images/backbone_features"),
    script:
        "scripts/backbone_features.py"


rule shift_network:
    input:
        train=f"{IMAGES}/fashion/train.npz",
        tests=[f"{IMAGES}/fashion/test.npz", f"{IMAGES}/kmnist/test.npz"],
    output:
        f"{NETWORKS}/shift/{{kl}}/{{network_seed}}/fashion.npy",
        f"{NETWORKS}/shift/{{kl}}/{{network_seed}}/kmnist.npy",
    log:
        log_file("neural/shift/{kl}/{network_seed}"),
    benchmark:
        benchmark_file("shift_network/{kl}_{network_seed}")
    conda:
        NEURAL_ENVIRONMENT
    params:
        recipe=lambda wildcards: network_recipe("shift", wildcards.kl),
        versions=neural_versions,
        code=code_of("images/network"),
    script:
        "scripts/network.py"


use rule shift_network as graded_network with:
    input:
        train=f"{IMAGES}/{{graded}}/train.npz",
        tests=[f"{IMAGES}/{{graded}}/test.npz"],
    output:
        f"{NETWORKS}/{{graded}}/{{posterior}}/{{network_seed}}/members.npy",
    log:
        log_file("neural/{graded}/{posterior}/{network_seed}"),
    benchmark:
        benchmark_file("graded_network/{graded}_{posterior}_{network_seed}")
    params:
        recipe=lambda wildcards: network_recipe(wildcards.graded, wildcards.posterior),


use rule shift_network as noise_network with:
    input:
        unpack(noise_images),
    output:
        f"{NETWORKS}/{{regime}}/{{kl}}/{{share}}/{{network_seed}}/members.npy",
    log:
        log_file("neural/{regime}/{kl}/{share}/{network_seed}"),
    benchmark:
        benchmark_file("noise_network/{regime}_{kl}_{share}_{network_seed}")
    params:
        recipe=lambda wildcards: network_recipe(wildcards.regime, wildcards.kl),


include: "report.smk"
