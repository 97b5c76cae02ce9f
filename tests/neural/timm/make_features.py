"""Writes the reference for the backbone's test.

It needs timm, which deferlab does not install.
"""

from pathlib import Path

import numpy as np

if __name__ == "__main__":
    import timm
    import torch
    from PIL import Image

    # Noise, a ramp and a bright square, which differ along each axis.
    pixels = np.zeros((3, 28, 28), np.uint8)
    pixels[0] = np.random.default_rng(0).integers(256, size=(28, 28))
    pixels[1] = np.add.outer(6 * np.arange(28), 3 * np.arange(28))
    pixels[2, 2:12, 9:25] = 255

    features = {}
    for name in ("resnet18", "resnet50"):
        model = timm.create_model(
            f"{name}.a1_in1k", pretrained=True, num_classes=0
        ).eval()
        settings = timm.data.resolve_model_data_config(model)
        prepare = timm.data.create_transform(
            **settings | {"input_size": (3, 64, 64), "crop_pct": 1}
        )
        batch = torch.stack(
            [prepare(Image.fromarray(image).convert("RGB")) for image in pixels]
        )
        features[name] = model(batch).detach().numpy()
    np.savez_compressed(
        Path(__file__).with_name("features.npz"), pixels=pixels, **features
    )
