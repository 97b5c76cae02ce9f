from pathlib import Path

from deferlab.config.neural import Downloads
from deferlab.logs import logged
from deferlab.neural.images import write_array
from deferlab.studies.images.image_sets import IMAGE_SETS, first

with logged(snakemake.log[0]):
    params = snakemake.params
    parts = IMAGE_SETS[params.image_set](
        Downloads(**params.sources), Path(params.folder)
    )
    parts |= {
        part: first(parts[part], size, part) for part, size in params.sizes.items()
    }
    for part, images in parts.items():
        images.write(snakemake.output[part])
    if labels := snakemake.output.get("labels"):
        write_array(parts["test"].labels, labels)
