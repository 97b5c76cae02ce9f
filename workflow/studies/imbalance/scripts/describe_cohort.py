from deferlab.data.dataset import Dataset
from deferlab.logs import logged
from deferlab.storage import write_parquet
from deferlab.studies.imbalance.baseline import characteristics

with logged(snakemake.log[0]):
    table = characteristics(Dataset.read(snakemake.input[0]))
    write_parquet(
        table.assign(dataset=snakemake.wildcards.dataset), snakemake.output[0]
    )
