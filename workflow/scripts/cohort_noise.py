import numpy as np

from deferlab.logs import logged
from deferlab.perclass.label_noise import noise_table
from deferlab.perclass.scores import case_scores
from deferlab.storage import write_csv

with logged(snakemake.log[0]):
    paths = dict(zip(snakemake.params.shares, snakemake.input, strict=True))
    by_share = {share: case_scores(np.load(path), []) for share, path in paths.items()}
    write_csv(noise_table(by_share), snakemake.output[0])
