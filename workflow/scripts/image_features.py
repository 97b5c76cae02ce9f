from pathlib import Path

from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort
from deferlab.digests import code_digest
from deferlab.logs import logged
from deferlab.neural.cohorts import with_image_features
from deferlab.neural.image_files import read_backbone

with logged(snakemake.log[0]):
    params, entry = snakemake.params, Cohort.model_validate(snakemake.params.entry)
    side, weights = entry.images.side, read_backbone(Path(params.folder))
    code = code_digest(*(f"deferlab.{m}" for m in ("neural.cohorts", "neural.image_files")))
    cache = Path(params.cache, f"{side}_{code}")
    with_image_features(build_cohort(entry), side, weights, cache).write(snakemake.output[0])
