from deferlab.data.synthetic import Condition, generate
from deferlab.logs import logged

with logged(snakemake.log[0]):
    params = snakemake.params
    for condition, path in zip(params.conditions, snakemake.output, strict=True):
        generate(Condition(*condition), params.generator, params.seed).write(path)
