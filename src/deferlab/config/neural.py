"""The config's `neural` section: the image files, the networks and their
experiments.
"""

from typing import Annotated, NamedTuple

from pydantic import Field, field_validator

from deferlab.config import types
from deferlab.config.types import NUMBER, ConfigSection, Count, Distinct, Share, Text

Widths = Annotated[list[Count], Field(min_length=1)]


class Backbone(NamedTuple):
    """A pretrained network that turns images into features, and where its weights
    are.
    """

    label: str
    n_features: int
    # On Hugging Face.
    repository: str
    revision: str
    sha256: str
    # Where a copy may be put by hand, within the folder `neural.data`.
    path: str


BACKBONES = {
    "resnet18": Backbone(
        label="ResNet-18",
        n_features=512,
        repository="timm/resnet18.a1_in1k",
        revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
        sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
        path="model.safetensors",
    ),
    "resnet50": Backbone(
        label="ResNet-50",
        n_features=2048,
        repository="timm/resnet50.a1_in1k",
        revision="767268603ca0cb0bfe326fa87277f19c419566ef",
        sha256="773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
        path="resnet50/model.safetensors",
    ),
}


class Download(ConfigSection):
    """Where a file is downloaded from, and the checksum that it must have."""

    url: Text
    """The file's address."""
    sha256: Text
    """The file's checksum. For Fashion-MNIST, it is that of the unpacked values,
    without their header.
    """


class Downloads(ConfigSection):
    """The files of the image sets."""

    fashion_train_images: Download
    """Fashion-MNIST's training images."""
    fashion_train_labels: Download
    """Their labels."""
    fashion_test_images: Download
    """Fashion-MNIST's test images."""
    fashion_test_labels: Download
    """Their labels."""
    kmnist: Download
    """KMNIST's test images."""
    retina: Download
    """All of RetinaMNIST."""


class LowRank(ConfigSection):
    """A low-rank network and its training."""

    hidden: Widths
    """The widths of the hidden layers."""
    rank: Count
    """The rank of each weight matrix."""
    batch: Count
    """The images in one step of training."""
    epochs: Count
    """The passes over the training images."""
    members: types.Several
    """How many sets of weights are drawn to predict with."""


class Network(LowRank):
    """An experiment's low-rank network, and how many times it is trained."""

    seeds: Annotated[types.Whole, Field(ge=0)]
    """How many times it is trained. 0 leaves out `shift`, `end_to_end` or `frozen`."""


class Dense(ConfigSection):
    """The networks of MC dropout and of the deep ensemble."""

    hidden: Widths
    """The widths of the hidden layers."""
    epochs: Count
    """The passes over the training images."""
    dropout: Share
    """The share of the units that MC dropout switches off."""
    passes: types.Several
    """How many predictions MC dropout makes for each image."""
    ensemble: types.Several
    """The number of networks in the deep ensemble."""


class Neural(ConfigSection):
    """The experiments of Toure and Stephens, on images."""

    data: types.Folder
    """The folder in which the image sets are looked for, and saved."""
    sources: Downloads
    """Where each image set is downloaded from."""
    train_images: Count
    """How many of Fashion-MNIST's training images are used."""
    test_images: Count
    """How many test images of Fashion-MNIST and of KMNIST are used."""
    kl_weights: Distinct[Annotated[float, Field(ge=0), NUMBER]]
    """The weights of the KL term with which each low-rank network is trained."""
    noise: Distinct[Share]
    """The shares of the training labels to redraw at random."""
    shift: Network
    """The network that tells Fashion-MNIST from KMNIST."""
    end_to_end: Network
    """The network that is trained on pixels under label noise."""
    frozen: Network
    """The network that is trained on a ResNet's features under label noise."""
    retina: Network
    """The network that defers on RetinaMNIST."""
    grades: Network
    """The network that defers on four grades of Fashion-MNIST."""
    dense: Dense
    """The sizes of the networks of MC dropout and of the deep ensemble."""

    @field_validator("retina", "grades")
    @classmethod
    def _has_an_interval(cls, network: Network) -> Network:
        if network.seeds < 2:
            raise ValueError("seeds must be at least 2, to give an interval")
        return network

    @field_validator("shift", "end_to_end", "frozen")
    @classmethod
    def _has_an_interval_or_is_left_out(cls, network: Network) -> Network:
        if network.seeds == 1:
            raise ValueError(
                "seeds must be at least 2, or 0 to leave the experiment out"
            )
        return network

    @property
    def low_rank(self) -> dict[str, float]:
        """Each low-rank posterior's KL weight, under the name of its folder."""
        names = {0.0: "kl_off", 1.0: "kl_on"}
        return {names.get(weight, f"kl_{weight}"): weight for weight in self.kl_weights}
