from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.storage import write_csv
from deferlab.studies.replicates.luck import luck_of_training

with logged(snakemake.log[0]):
    runs = [Predictions.read(path) for path in snakemake.input]
    table = luck_of_training(runs, **snakemake.params.settings)
    write_csv(table.assign(dataset=snakemake.wildcards.dataset), snakemake.output[0])
