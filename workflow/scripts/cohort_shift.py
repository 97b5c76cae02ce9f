import numpy as np
import pandas as pd

from deferlab.logs import logged
from deferlab.perclass.shift import Shift

with logged(snakemake.log[0]):
    files = snakemake.input
    fold = pd.read_csv(files.cases)["fold"].to_numpy()
    shift = Shift.over_folds(np.load(files.members), fold, np.load(files.external))
    shift.write(snakemake.output.table, snakemake.output.cases)
