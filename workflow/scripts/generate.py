from deferlab.data.grid import Condition
from deferlab.data.synthetic import generate
from deferlab.logs import logged

with logged(snakemake.log[0]):
    generate(Condition(**snakemake.params.condition)).write(snakemake.output[0])
