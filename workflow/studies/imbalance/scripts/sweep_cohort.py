from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.selective.curves import rejection_curves
from deferlab.selective.methods import COMPARED, Method
from deferlab.storage import write_csv

with logged(snakemake.log[0]):
    pooled = Predictions.read(snakemake.input[0])
    methods = [*COMPARED, *(Method(**entry) for entry in snakemake.params.added)]
    table = rejection_curves(pooled, rates=snakemake.params.rates, methods=methods)
    write_csv(
        table.assign(dataset=snakemake.wildcards.dataset, tau=pooled.tau), snakemake.output[0]
    )
