from deferlab import rejection_curves
from deferlab.logs import logged
from deferlab.storage import read_parquet, write_csv

with logged(snakemake.log[0]):
    pooled = read_parquet(snakemake.input[0])
    tau = pooled.attrs["tau"]
    table = rejection_curves(pooled["label"], pooled["mean"], tau, rates=snakemake.params.rates)
    write_csv(table.assign(dataset=snakemake.wildcards.dataset, tau=tau), snakemake.output[0])
