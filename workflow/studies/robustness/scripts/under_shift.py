from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged
from deferlab.storage import write_parquet
from deferlab.studies.robustness.experiments import under_shift

with logged(snakemake.log[0]):
    recipes = [Recipe(**fields) for fields, _ in snakemake.params.recipes]
    scores = under_shift(
        recipes, int(snakemake.wildcards.seed), snakemake.params.splits
    )
    write_parquet(scores, snakemake.output[0])
