import pandas as pd

from deferlab.launch.drawing_job import drawing_job
from deferlab.perclass.shift import Shift
from deferlab.report.per_class_page import write_cohort_page
from deferlab.storage import read_parquet

with drawing_job(snakemake):
    files = snakemake.input
    shift = None
    warnings = []
    if files.get("shift"):
        shift = Shift.read(files.shift, files.shift_cases)
        warnings = read_parquet(files.external).metadata["warnings"]
    write_cohort_page(
        files.scores,
        snakemake.output[0],
        footer=snakemake.params.footer,
        shift=shift,
        noise=pd.read_csv(files.noise) if files.get("noise") else None,
        warnings=warnings,
    )
