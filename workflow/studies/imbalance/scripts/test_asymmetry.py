from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.selective.asymmetry import asymmetry
from deferlab.storage import write_csv

with logged(snakemake.log[0]):
    pooled = Predictions.read(snakemake.input[0])
    table = asymmetry(pooled, snakemake.params.bins)
    write_csv(
        table.assign(dataset=snakemake.wildcards.dataset, tau=pooled.tau), snakemake.output[0]
    )
