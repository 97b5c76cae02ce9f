from deferlab.data.dataset import Dataset
from deferlab.files.writing import write_table
from deferlab.logs import logged
from deferlab.neural.cohorts import held_out_members
from deferlab.neural.images import write_array

with logged(snakemake.log[0]):
    params, dataset = snakemake.params, Dataset.read(snakemake.input[0])
    members, cases = held_out_members(dataset, params.recipe, params.seed)
    write_array(members, snakemake.output.members)
    write_table(cases, snakemake.output.cases)
