from deferlab import compare_methods
from deferlab.logs import logged
from deferlab.storage import read_parquet, write_csv

with logged(snakemake.log[0]):
    pooled = read_parquet(snakemake.input[0])
    tau = pooled.attrs["tau"]
    table = compare_methods(
        pooled["label"],
        pooled["mean"],
        tau,
        snakemake.params.resamples,
        snakemake.params.bootstrap_seed,
        rates=snakemake.params.rates,
        groups=pooled.get("group"),
    )
    write_csv(table.assign(dataset=snakemake.wildcards.dataset, tau=tau), snakemake.output[0])
