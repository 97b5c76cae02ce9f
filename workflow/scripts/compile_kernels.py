from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.rehearsal import rehearse
from deferlab.logs import logged

with logged(snakemake.log[0]):
    for fields in snakemake.params.recipes:
        rehearse(Recipe(**fields))
