from pathlib import Path

from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.data.shifted_rows import read_shifted
from deferlab.logs import logged
from deferlab.neural.cohorts import feature_cache, image_features
from deferlab.neural.image_files import read_backbone
from deferlab.storage import write_parquet

with logged(snakemake.log[0]):
    params = snakemake.params
    entry = Cohort.model_validate(params.entry)
    development = build_cohort(entry)
    shifted = read_shifted(entry, development)
    features = shifted.features
    if entry.images:
        features = image_features(
            features,
            side=entry.images.side,
            weights=read_backbone(Path(params.folder), entry.images.backbone),
            cache=feature_cache(Path(params.cache), entry.images),
            scaled_as=development.features,
        )
    write_parquet(features, snakemake.output[0], {"warnings": shifted.warnings})
