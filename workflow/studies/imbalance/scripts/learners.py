from pathlib import Path

import pandas as pd

from deferlab.logs import logged
from deferlab.predictions import Predictions
from deferlab.storage import write_csv
from deferlab.studies.imbalance.learners import learner_accuracy

with logged(snakemake.log[0]):
    tables = [
        learner_accuracy(Predictions.read(path)).assign(dataset=Path(path).stem)
        for path in snakemake.input
    ]
    write_csv(pd.concat(tables), snakemake.output[0])
