from deferlab.data.dataset import Dataset
from deferlab.files.writing import write_table
from deferlab.logs import logged
from deferlab.neural.cohorts import held_out_members
from deferlab.neural.images import write_array
from deferlab.storage import read_parquet

with logged(snakemake.log[0]):
    output = snakemake.output
    external = None
    if path := snakemake.input.get("external"):
        external = read_parquet(path).table.to_numpy()
    predicted = held_out_members(
        Dataset.read(snakemake.input.data),
        snakemake.params.recipe,
        seed=snakemake.params.seed,
        noise=float(snakemake.wildcards.get("noise", 0)),
        external=external,
    )
    write_array(predicted.members, output.members)
    write_table(predicted.cases, output.cases)
    if external is not None:
        write_array(predicted.external, output.external)
