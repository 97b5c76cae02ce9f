from deferlab.data.grid import Condition
from deferlab.data.synthetic import generate
from deferlab.logs import logged

with logged(snakemake.log[0]):
    condition = Condition(*snakemake.params.condition)
    generate(condition, snakemake.params.generator).write(snakemake.output[0])
