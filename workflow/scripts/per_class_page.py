import pandas as pd

from deferlab.logs import logged
from deferlab.perclass.shift import Shift
from deferlab.report.look import LOOK
from deferlab.report.per_class_page import write_cohort_page
from deferlab.storage import read_parquet

with logged(snakemake.log[0]):
    LOOK.use(snakemake.params.look, snakemake.params.settings)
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
