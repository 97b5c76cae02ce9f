from dataclasses import replace
from pathlib import Path

from deferlab.logs import logged
from deferlab.neural.backbone import feature_maker
from deferlab.neural.image_files import read_backbone
from deferlab.neural.images import Images

with logged(snakemake.log[0]):
    images = Images.read(snakemake.input.images)
    weights = read_backbone(Path(snakemake.params.folder))
    replace(images, values=feature_maker(weights)(images.values)).write(
        snakemake.output[0]
    )
