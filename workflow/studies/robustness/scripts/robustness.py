from deferlab.logs import logged
from deferlab.storage import read_stacked, write_csv
from deferlab.studies.robustness.analysis import noise_response, shift_detection

with logged(snakemake.log[0]):
    write_csv(
        shift_detection(read_stacked(snakemake.input.shift)), snakemake.output.shift
    )
    write_csv(
        noise_response(read_stacked(snakemake.input.noise)), snakemake.output.noise
    )
