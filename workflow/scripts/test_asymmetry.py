from deferlab.logs import logged
from deferlab.selective.asymmetry import asymmetry
from deferlab.storage import read_parquet, write_csv

with logged(snakemake.log[0]):
    pooled = read_parquet(snakemake.input[0])
    tau = pooled.attrs["tau"]
    table = asymmetry(pooled, tau, snakemake.params.bins)
    write_csv(table.assign(dataset=snakemake.wildcards.dataset, tau=tau), snakemake.output[0])
