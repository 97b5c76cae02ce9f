from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.selective.comparison import compare_methods
from deferlab.selective.methods import COMPARED, Method
from deferlab.storage import write_csv

with logged(snakemake.log[0]):
    params, pooled = snakemake.params, Predictions.read(snakemake.input[0])
    table = compare_methods(
        pooled,
        resamples=params.resamples,
        seed=params.seed,
        rates=params.rates,
        methods=[Method(**entry) for entry in params.added] or COMPARED,
    )
    write_csv(
        table.assign(dataset=snakemake.wildcards.dataset, tau=pooled.tau), snakemake.output[0]
    )
