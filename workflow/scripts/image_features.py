from pathlib import Path

from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.logs import logged
from deferlab.neural.cohorts import feature_cache, with_image_features
from deferlab.neural.image_files import read_backbone

with logged(snakemake.log[0]):
    params = snakemake.params
    entry = Cohort.model_validate(params.entry)
    weights = read_backbone(Path(params.folder), entry.images.backbone)
    cache = feature_cache(Path(params.cache), entry.images)
    dataset = with_image_features(
        build_cohort(entry), entry.images.side, weights, cache
    )
    dataset.write(snakemake.output[0])
