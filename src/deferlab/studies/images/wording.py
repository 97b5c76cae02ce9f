"""How the neural experiments, their posteriors and their classes are written for a
reader.
"""

from collections.abc import Collection

from deferlab.report.wording import SCORES

EXPERIMENTS = {
    "retina": "RetinaMNIST",
    "grades": "Fashion grades",
    "shift": "Fashion-MNIST to KMNIST",
    "end_to_end": "End to end",
    "frozen": "Frozen ResNet-18",
}
GRADES = {
    "retina": ("Grade 0", "Grade 1", "Grade 2", "Grade 3"),
    "grades": ("T-shirt", "Dress", "Shirt", "Pullover"),
}
GARMENTS = (
    *("T-shirt", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
)
NAMES = SCORES | {f"c_{k}": f"C, {name}" for k, name in enumerate(GARMENTS)}


def posterior_name(posterior: str) -> str:
    """Give a posterior's name as a reader sees it.

    >>> posterior_name("kl_off"), posterior_name("dropout")
    ('Low-rank, KL off', 'MC dropout')
    """
    dense = {"dropout": "MC dropout", "ensemble": "Deep ensemble"}
    return dense.get(posterior, f"Low-rank, KL {posterior.removeprefix('kl_')}")


def neural_origin(archived: bool, departures: Collection[str]) -> str:
    """Say how a run departs from the paper's protocol, or give the empty text."""
    only_seeds = all(key.endswith(".seeds") for key in departures)
    caution = "The paper's sizes, but other numbers of seeds."
    if not only_seeds:
        caution = "Not the paper's protocol, so the verdicts are only a guide."
    sentences = [
        "From archived results; no network was trained." if archived else "",
        caution if departures else "",
    ]
    return " ".join(filter(None, sentences))
