"""The features of a frozen ResNet.

NumPy is ten times faster than JAX on images this small.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

SIDE = 64
# Of ImageNet's colour channels, on which the weights were trained.
_MEAN, _SD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_BATCH_NORM_EPSILON = 1e-5
_IMAGES_AT_ONCE = 32

# Images x rows x columns x channels.
Maps = NDArray[Any]


def feature_maker(
    weights: Mapping[str, NDArray[Any]], side: int = SIDE
) -> Callable[[Maps], Maps]:
    """Make the function from images to their features, by weights under timm's
    names.
    """
    kernels = _fold_batch_norm(weights)

    def features(pixels: NDArray[np.uint8]) -> Maps:
        starts = range(0, len(pixels), _IMAGES_AT_ONCE)
        batches = (
            _prepare(pixels[start : start + _IMAGES_AT_ONCE], side) for start in starts
        )
        return np.concatenate([_resnet(batch, kernels) for batch in batches])

    return features


def _prepare(pixels: NDArray[np.uint8], side: int) -> Maps:
    images = (Image.fromarray(image).convert("RGB") for image in pixels)
    resized = [image.resize((side, side), Image.Resampling.BICUBIC) for image in images]
    return (np.array(resized, np.float32) / 255 - _MEAN) / _SD


def _fold_batch_norm(
    weights: Mapping[str, NDArray[Any]],
) -> dict[str, tuple[Maps, Maps]]:
    """Each convolution's kernel and bias, with the normalisation that follows it built
    in.
    """
    kernels = {}
    for name in (
        key.removesuffix(".weight") for key in weights if weights[key].ndim == 4
    ):
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        sd = np.sqrt(weights[f"{norm}.running_var"] + _BATCH_NORM_EPSILON)
        gain = weights[f"{norm}.weight"] / sd
        kernel = np.ascontiguousarray(
            weights[f"{name}.weight"].transpose(2, 3, 1, 0) * gain
        )
        kernels[name] = (
            kernel,
            weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"],
        )
    return kernels


def _resnet(x: Maps, kernels: Mapping[str, tuple[Maps, Maps]]) -> NDArray[Any]:
    x = _convolve(x, *kernels["conv1"], stride=2).clip(min=0)
    # Nothing is negative here, so the zeros that pad a window never win.
    x = _windows(x, size=3, stride=2).max(axis=(3, 4))
    # As in `layer2.0`, which is the first block of the second stage.
    blocks = sorted(
        {name.removesuffix(".conv1") for name in kernels if name.endswith(".conv1")}
    )
    for block in blocks:
        x = _residual_block(x, kernels, block)
    return x.mean(axis=(1, 2))


def _residual_block(
    x: Maps, kernels: Mapping[str, tuple[Maps, Maps]], block: str
) -> Maps:
    shortcut = kernels.get(f"{block}.downsample.0")
    # The first stage keeps the size, since the pooling before it has just halved it.
    stride = 2 if shortcut and not block.startswith("layer1.") else 1
    # The stride is in the block's first 3 x 3 convolution.
    if f"{block}.conv3" in kernels:
        strides = {"conv1": 1, "conv2": stride, "conv3": 1}
    else:
        strides = {"conv1": stride, "conv2": 1}
    inner = x
    for name, step in strides.items():
        # A block's input is never negative, so the first of these ReLUs changes
        # nothing.
        inner = _convolve(inner.clip(min=0), *kernels[f"{block}.{name}"], stride=step)
    carried = _convolve(x, *shortcut, stride=stride) if shortcut else x
    return (carried + inner).clip(min=0)


def _convolve(x: Maps, kernel: Maps, bias: Maps, stride: int) -> Maps:
    return np.tensordot(_windows(x, len(kernel), stride), kernel, axes=3) + bias


def _windows(x: Maps, size: int, stride: int) -> NDArray[Any]:
    """Images x rows x columns x size x size x channels, with zeros beyond the edges."""
    margin = (size // 2, size // 2)
    padded = np.pad(x, [(0, 0), margin, margin, (0, 0)])
    windows = sliding_window_view(padded, (size, size), axis=(1, 2))
    return np.moveaxis(windows[:, ::stride, ::stride], 3, -1)
