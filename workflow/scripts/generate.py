from deferlab.data.synthetic import Condition, generate
from deferlab.logs import logged

with logged(snakemake.log[0]):
    params = snakemake.params
    generate(Condition(*params.condition), params.generator, params.seed).write(snakemake.output[0])
