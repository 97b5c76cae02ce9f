from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged
from deferlab.storage import write_parquet
from deferlab.studies.robustness.experiments import under_noise

with logged(snakemake.log[0]):
    recipes = [Recipe(**fields) for fields, _ in snakemake.params.recipes]
    seed = int(snakemake.wildcards.seed)
    noise = float(snakemake.wildcards.noise)
    scores = under_noise(
        Dataset.read(snakemake.input[0]),
        recipes,
        seed=seed,
        splits=snakemake.params.splits,
        noise=noise,
    )
    write_parquet(scores, snakemake.output[0])
